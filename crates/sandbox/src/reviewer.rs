//! Takes a request through a guest's `review` interface, looking up on the disk what the guest asks for.

use std::time::UNIX_EPOCH;

use toolgate_core::{Decision, Known, ModelError, Progress, Prompt, Review};

use crate::bindings::wit;
use crate::disk::Disk;
use crate::pool::Pool;
use crate::{Error, resolved_paths};

/// One lookup can lead to another, but never this far.
const MOST_ROUNDS: usize = 32;

/// A request on its way through a gate.
pub struct Reviewer {
    request: String,
    trust: wit::Trust,
    known: Known,
}

/// Where a review stops.
pub enum Halt {
    Done(Box<Review>),
    Judge(Prompt),
}

impl Reviewer {
    pub fn new(request: &str, trust: wit::Trust) -> Self {
        Reviewer { request: request.into(), trust, known: Known::default() }
    }

    pub fn seeing_the_disk(mut self) -> Self {
        self.known.disk = Some(Vec::new());
        self
    }

    pub fn request(&self) -> &str {
        &self.request
    }

    pub fn hear(&mut self, reply: Result<String, ModelError>) {
        self.known.reply = Some(reply.into());
    }

    pub fn advance(&mut self, pool: &Pool) -> Result<Halt, Error> {
        let mut disk = Disk::new();
        self.known.now = UNIX_EPOCH.elapsed().ok().and_then(|time| time.as_secs().try_into().ok());
        for _ in 0..MOST_ROUNDS {
            let known = serde_json::to_string(&self.known).map_err(Error::guest)?;
            let progress =
                pool.with_instance(|instance| instance.advance(&self.request, self.trust, &known))?;
            let Some(progress) = progress else { return self.advance_without_review(pool, disk) };
            match serde_json::from_str(&progress.map_err(Error::guest)?).map_err(Error::guest)? {
                Progress::Review(review) => return Ok(Halt::Done(review.into())),
                Progress::Judge(prompt) => return Ok(Halt::Judge(prompt)),
                Progress::LookUp(lookups) => {
                    let findings =
                        self.known.disk.as_mut().ok_or_else(|| {
                            Error::guest("it asks about a disk that it may not see")
                        })?;
                    disk.add_findings(lookups, findings);
                }
            }
        }
        Err(Error::guest("its lookups do not end"))
    }

    /// A component of 0.1.0 has only the `gate` interface, and takes the disk's findings in the request.
    fn advance_without_review(&mut self, pool: &Pool, mut disk: Disk) -> Result<Halt, Error> {
        if self.known.disk.take().is_some() {
            let paths = pool.call(|guest, store, policy| {
                guest.policy().call_paths(store, policy, &self.request)
            })?;
            let request = resolved_paths::added_to(&self.request, paths, &mut disk);
            self.request = request
                .map_err(|error| Error::Input(format!("cannot add the resolved paths: {error}")))?;
        }
        let reply = self
            .known
            .reply
            .clone()
            .map(|reply| Result::from(reply).map_err(wit::ModelError::from));
        let step = pool.call(|guest, store, policy| match &reply {
            None => guest.policy().call_begin(store, policy, &self.request, self.trust),
            Some(reply) => {
                let finished = guest.policy().call_finish(
                    store,
                    policy,
                    &self.request,
                    self.trust,
                    reply.as_deref(),
                );
                finished.map(wit::Step::Decided)
            }
        })?;
        Ok(match step {
            wit::Step::Decided(decision) => {
                Halt::Done(Review::from(Decision::from(decision)).into())
            }
            wit::Step::Judge(prompt) => Halt::Judge(prompt.into()),
        })
    }
}
