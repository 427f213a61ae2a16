//! A machine that has joined a service. It sees its own disk, so it runs the tenant's policy itself,
//! and sends its records to the tenant's log and some of its questions to the inbox.

mod hang;
mod inbox;
pub mod key;
mod policy;
mod sending;

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use reqwest::Method;
use toolgate_core::{ModelReply, Prompt};

pub use self::policy::Terms;
use crate::api::{Api, Errand};
use crate::folders;

/// Every call waits for the service, so one that takes longer counts as away.
const PATIENCE: Duration = Duration::from_secs(3);
/// The tenant's own limit on its judge comes first.
const JUDGE_TIME: Duration = Duration::from_secs(600);

/// The way to one service, with one key.
#[derive(Clone)]
pub struct Link {
    address: String,
    api: Api,
    /// Names this address and key, and gives away neither.
    name: String,
}

impl Link {
    pub fn open(address: &str) -> Result<Link> {
        let key = key::find(address)?;
        let name = key::file_stem(&[address, &key]);
        Ok(Link { address: address.into(), api: Api::new(address, key, None)?, name })
    }

    pub fn ask_judge(&self, prompt: &Prompt) -> ModelReply {
        let ask = || -> Result<ModelReply> {
            ensure!(!self.has_just_hung(), "the service does not answer");
            Ok(self.errand(Method::POST, &["judge"], JUDGE_TIME).with_json(prompt)?.send()?)
        };
        ask().unwrap_or_else(|error| ModelReply::Unavailable(format!("{error:#}")))
    }

    /// One of those in which the laptop keeps what it knows of this service.
    fn file(&self, ending: &str) -> Result<PathBuf> {
        Ok(folders::data()?.join("service-policies").join(format!("{}.{ending}", self.name)))
    }

    fn errand(&self, method: Method, route: &[&str], time: Duration) -> Errand {
        self.api.errand(method, &[&["laptop"], route].concat(), &[], time)
    }
}

/// Whether the environment says that nobody is there to be asked. Claude Code sets its variable itself.
pub(crate) fn is_headless() -> bool {
    let switch = |name| {
        let text = env::var(name).ok().filter(|text| !text.is_empty())?;
        Some(!["0", "false"].iter().any(|off| text.eq_ignore_ascii_case(off)))
    };
    let is_unattended = || switch("CLAUDE_CODE_SESSION_ATTENDED") == Some(false);
    switch("TOOLGATE_HEADLESS").unwrap_or_else(|| switch("CI") == Some(true) || is_unattended())
}
