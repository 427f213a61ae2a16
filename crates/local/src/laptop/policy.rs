//! The tenant's policy. It is fetched for each call, and kept for the times when that fails.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::Method;
use toolgate_agents::files;
use toolgate_store::LaptopPolicy;
use toolgate_store::outbox::Destination;

use super::{Link, PATIENCE};
use crate::api::Failure;
use crate::folders;

/// What a call is decided under.
pub struct Terms {
    pub policy: LaptopPolicy,
    /// Set if the service is away: what to tell the user.
    pub outage: Option<String>,
}

impl Link {
    /// Fails if the service refuses the key, or if it has been away for longer than the tenant allows.
    pub fn terms(&self) -> Result<Terms> {
        let cause = match self.errand(Method::GET, &["policy"], PATIENCE).send() {
            Ok(policy) => return self.keep(&policy).map(|()| Terms { policy, outage: None }),
            Err(Failure::Away(cause)) => cause,
            Err(refusal) => {
                // Otherwise a revoked key would work again whenever the service is away.
                self.confirm_at(SystemTime::UNIX_EPOCH).ok();
                return Err(anyhow!(refusal)
                    .context(format!("cannot get the policy from {}", self.address)));
            }
        };
        let away = format!("{} cannot be reached ({cause})", self.address);
        let policy = self.kept_policy().with_context(|| away.clone())?;
        // The age is not known if the clock has been set back.
        let age = fs::metadata(self.file()?)?.modified()?.elapsed().unwrap_or(Duration::MAX);
        ensure!(
            age < Duration::from_secs(u64::from(policy.offline_hours) * 3600),
            "{away}, and the policy that was last fetched from it may not be used any longer"
        );
        let outage = format!(
            "The service at {away}. Version {} of its policy holds meanwhile, and the records are \
             kept until it is back.",
            policy.version
        );
        Ok(Terms { policy, outage: Some(outage) })
    }

    /// The one that was last fetched, however old it is.
    pub(crate) fn kept_policy(&self) -> Result<LaptopPolicy> {
        let text =
            fs::read(self.file()?).context("no policy has been fetched from the service yet")?;
        serde_json::from_slice(&text)
            .context("the kept copy of the service's policy cannot be read")
    }

    pub(crate) fn destination(&self, policy: &LaptopPolicy) -> Destination {
        Destination { service: self.address.clone(), tenant: Some(policy.tenant.clone()) }
    }

    /// The file's time says when the service last confirmed it.
    fn keep(&self, policy: &LaptopPolicy) -> Result<()> {
        let (file, text) = (self.file()?, serde_json::to_string(policy)?);
        if fs::read_to_string(&file).is_ok_and(|kept| kept == text) {
            return self.confirm_at(SystemTime::now());
        }
        files::replace(&file, &text)
    }

    fn confirm_at(&self, time: SystemTime) -> Result<()> {
        let file = self.file()?;
        let touched =
            File::options().write(true).open(&file).and_then(|open| open.set_modified(time));
        touched.with_context(|| format!("cannot write {}", file.display()))
    }

    fn file(&self) -> Result<PathBuf> {
        Ok(folders::data()?.join("service-policies").join(format!("{}.json", self.name)))
    }
}
