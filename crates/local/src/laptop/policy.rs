//! The tenant's policy. It is fetched for each call, and kept for the times when that fails.

use std::fs::{self, File};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::Method;
use toolgate_agents::files;
use toolgate_store::LaptopPolicy;
use toolgate_store::outbox::Destination;

use super::{Link, PATIENCE};
use crate::api::Failure;

const ENDING: &str = "json";
const PAUSES_WHILE_BUSY: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];

/// What a call is decided under.
pub struct Terms {
    pub policy: LaptopPolicy,
    /// Set if the service is away: what to tell the user.
    pub outage: Option<String>,
}

impl Link {
    /// Fails if the service is there and gives no policy, or if it has been away for longer than the tenant allows.
    pub fn terms(&self) -> Result<Terms> {
        if self.has_just_hung()
            && let Ok(terms) = self.terms_while_away("it has just let a call wait in vain")
        {
            return Ok(terms);
        }
        let failure = match self.fetch_policy() {
            Ok(policy) => return self.keep(&policy).map(|()| Terms { policy, outage: None }),
            Err(failure) => failure,
        };
        match &failure {
            Failure::Away(cause) => return self.terms_while_away(cause),
            Failure::Hung(cause) => {
                self.note_hang();
                return self.terms_while_away(cause);
            }
            // It may have a new policy, so the kept one does not hold.
            Failure::Busy(_) => {}
            // Otherwise a revoked key would work again whenever the service is away.
            Failure::Refused { .. } => drop(self.confirm_at(SystemTime::UNIX_EPOCH)),
        }
        Err(anyhow!(failure).context(format!("cannot get the policy from {}", self.address)))
    }

    /// A service that has said that it is busy stays so, whatever becomes of the later tries.
    fn fetch_policy(&self) -> Result<LaptopPolicy, Failure> {
        let fetch = || self.errand(Method::GET, &["policy"], PATIENCE).send();
        let mut outcome = fetch();
        for pause in PAUSES_WHILE_BUSY {
            let Err(Failure::Busy(_)) = outcome else { break };
            thread::sleep(pause);
            match fetch() {
                Err(Failure::Away(_) | Failure::Hung(_)) => break,
                next => outcome = next,
            }
        }
        outcome
    }

    fn terms_while_away(&self, cause: &str) -> Result<Terms> {
        let away = format!("{} cannot be reached ({cause})", self.address);
        let policy = self.kept_policy().with_context(|| away.clone())?;
        // The age is not known if the clock has been set back.
        let age = fs::metadata(self.file(ENDING)?)?.modified()?.elapsed().unwrap_or(Duration::MAX);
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
        let text = fs::read(self.file(ENDING)?)
            .context("no policy has been fetched from the service yet")?;
        serde_json::from_slice(&text)
            .context("the kept copy of the service's policy cannot be read")
    }

    pub(crate) fn destination(&self, policy: &LaptopPolicy) -> Destination {
        Destination { service: self.address.clone(), tenant: Some(policy.tenant.clone()) }
    }

    /// The file's time says when the service last confirmed it.
    fn keep(&self, policy: &LaptopPolicy) -> Result<()> {
        let (file, text) = (self.file(ENDING)?, serde_json::to_string(policy)?);
        if fs::read_to_string(&file).is_ok_and(|kept| kept == text) {
            return self.confirm_at(SystemTime::now());
        }
        files::replace(&file, &text)
    }

    fn confirm_at(&self, time: SystemTime) -> Result<()> {
        let file = self.file(ENDING)?;
        let touched =
            File::options().write(true).open(&file).and_then(|open| open.set_modified(time));
        touched.with_context(|| format!("cannot write {}", file.display()))
    }
}
