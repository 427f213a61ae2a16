//! The desk on the user's own machine: their files as they are now, and a record of each review.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use toolgate_core::{Listing, Prompt, Review, Source, Stance};
use toolgate_sandbox::approval::{self, AfterYes};
use toolgate_sandbox::deciding::{self, Begun, ModelReply, Reviewed};
use toolgate_sandbox::{Gate, Sandbox};
use toolgate_store::local::Recorded;

use crate::flags::Flags;
use crate::judge::Judge;
use crate::laptop::{Link, Terms, is_headless};
use crate::policies::{gate_paths, sources_under};
use crate::record::{self, SENDING_TIME};
use crate::{Door, OnRecord, Request, Workspace, allow};

/// Its methods wait for the disk, so async code calls them through [`Desk::off_thread`].
pub struct Desk {
    door: Door,
    flags: Flags,
    sandbox: Sandbox,
    gate_paths: Vec<String>,
    /// The service that the user has joined.
    link: Option<Link>,
    /// The gate is loaded again only when one of its sources has changed.
    loaded: Mutex<Option<Arc<Loaded>>>,
}

struct Loaded {
    sources: Vec<Source>,
    gate: Gate,
}

/// A request as the gate reads it, and the gate that it meets at this moment.
struct Prepared {
    json: String,
    loaded: Arc<Loaded>,
    terms: Option<Terms>,
    can_ask: bool,
}

/// How far the rules got with a request.
enum Stage {
    Recorded(Box<OnRecord>),
    /// The judge must be shown this.
    Open(Box<Judge>, Prompt),
}

impl Desk {
    pub fn open(door: Door, flags: &Flags) -> Result<Desk> {
        Ok(Desk {
            door,
            flags: flags.clone(),
            sandbox: flags.sandbox()?,
            gate_paths: gate_paths(flags)?,
            link: flags.server.as_deref().map(Link::open).transpose()?,
            loaded: Mutex::default(),
        })
    }

    /// Fails if the policy or the judge's flags are not valid, so that a door can say so at its start.
    /// With no workspace, no project's policy is read.
    pub fn check(&self, workspace: Option<&Workspace>) -> Result<()> {
        self.flags.model()?;
        self.load(workspace, None).map(drop)
    }

    pub(crate) fn link(&self) -> Option<&Link> {
        self.link.as_ref()
    }

    /// Whether a question that a door cannot ask has somewhere to go.
    pub fn has_inbox(&self) -> bool {
        self.link.is_some()
    }

    /// An MCP server's tools, with whether each may be used here.
    pub fn listing(&self, workspace: &Workspace, server_tools: &str) -> Result<Listing> {
        let caller = workspace.caller(&self.gate_paths).to_string();
        Ok(self.load(Some(workspace), Some(server_tools))?.0.gate.tools(&caller)?)
    }

    /// Reviews a request and records that. `ask` is called only if the rules leave the call open,
    /// and lets the door bound its wait for the judge.
    pub fn decide(
        &self,
        request: &Request,
        ask: impl FnOnce(Judge, Prompt) -> ModelReply,
    ) -> Result<OnRecord> {
        match self.begin(request)? {
            Stage::Recorded(on_record) => Ok(*on_record),
            Stage::Open(judge, prompt) => {
                self.finish(request, &prompt, ask(*judge, prompt.clone()))
            }
        }
    }

    /// The review that [`Desk::decide`] would give. It is not recorded, so no door may act on it.
    pub fn preview(&self, request: &Request) -> Result<Review> {
        let prepared @ Prepared { json, loaded, .. } = &self.prepare(request)?;
        Ok(deciding::review(&loaded.gate, json, |prompt| self.judge(prepared).ask(prompt)).review)
    }

    /// [`Desk::decide`] for async code. Dropping the future stops the question to the judge.
    pub async fn decide_async(self: &Arc<Self>, request: Arc<Request>) -> Result<OnRecord> {
        let first = request.clone();
        let (judge, prompt) = match self.off_thread(move |desk| desk.begin(&first)).await? {
            Stage::Recorded(on_record) => return Ok(*on_record),
            Stage::Open(judge, prompt) => (judge, prompt),
        };
        let reply = judge.ask_async(&prompt).await;
        self.off_thread(move |desk| desk.finish(&request, &prompt, reply)).await
    }

    /// Runs the rules again after a yes to `shown`. None means that the call may run. Otherwise this
    /// is the review that stops it, which is a new question if its stance is `Ask`.
    pub fn after_yes(&self, request: &Request, shown: &Review) -> Result<Option<OnRecord>> {
        let prepared = self.prepare(request)?;
        let now = approval::review_again(&prepared.loaded.gate, &prepared.json);
        match AfterYes::of(shown, &now) {
            AfterYes::Holds => Ok(None),
            AfterYes::AsksAgain | AfterYes::Denied => self.record(&prepared, now.into()).map(Some),
        }
    }

    /// How to make a yes to this question permanent. Under a service, only its admin can. And
    /// `toolgate allow` cannot learn the flags of a door that is not installed.
    pub fn advice(&self, asked: &OnRecord) -> Option<String> {
        let Flags { policy, manifest, profile, component, .. } = &self.flags;
        let is_usual_policy = [policy, manifest, profile, component].iter().all(|f| f.is_none());
        let would_work = self.link.is_none() && (is_usual_policy || self.door != Door::Mcp);
        would_work.then(|| allow::advice(self.door, &self.flags, asked))?
    }

    /// Records that a call was refused because one of the methods above failed.
    pub fn record_failure(&self, request: &Request, error: &anyhow::Error) -> Result<()> {
        let service = self.flags.server.as_deref();
        record::failure(self.door, service, &request.to_json(&self.gate_paths)?, error)
    }

    /// Runs `work` on a thread that may wait.
    pub async fn off_thread<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Desk) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let desk = self.clone();
        tokio::task::spawn_blocking(move || work(&desk)).await?
    }

    fn begin(&self, request: &Request) -> Result<Stage> {
        let prepared = self.prepare(request)?;
        Ok(match deciding::begin(&prepared.loaded.gate, &prepared.json) {
            Begun::Settled(reviewed) => Stage::Recorded(self.record(&prepared, *reviewed)?.into()),
            Begun::Open(prompt) => Stage::Open(self.judge(&prepared).into(), prompt),
        })
    }

    fn finish(&self, request: &Request, shown: &Prompt, reply: ModelReply) -> Result<OnRecord> {
        let prepared = self.prepare(request)?;
        let reviewed = deciding::finish(&prepared.loaded.gate, &prepared.json, shown, reply);
        self.record(&prepared, reviewed)
    }

    /// Under a service, a judge of the user's own could approve what the tenant's would not.
    fn judge(&self, prepared: &Prepared) -> Judge {
        match (&self.link, &prepared.terms) {
            (Some(link), Some(terms)) if terms.policy.has_judge => Judge::Tenants(link.clone()),
            (None, _) if self.flags.has_judge() => Judge::Own(self.flags.clone().into()),
            _ => Judge::Absent,
        }
    }

    fn record(
        &self,
        prepared: &Prepared,
        Reviewed { review, model_reply }: Reviewed,
    ) -> Result<OnRecord> {
        let joined = self.link.as_ref().zip(prepared.terms.as_ref());
        let destination = joined.map(|(link, terms)| link.destination(&terms.policy));
        let is_for_inbox = joined.is_some()
            && !matches!(self.door, Door::Watch(_))
            && Stance::of(&review.decision) == Stance::Ask
            && (review.is_for_inbox || !prepared.can_ask || is_headless());
        let id = record::write(&Recorded {
            door: &self.door.name(),
            request: &prepared.json,
            review: &review,
            sources: &prepared.loaded.sources,
            model_reply: model_reply.as_deref(),
            policy_version: joined.map(|(_, terms)| terms.policy.version),
            destination: destination.as_ref(),
            is_for_inbox,
        })?;
        let notice = joined.zip(destination).and_then(|((link, terms), to)| {
            terms.outage.clone().or_else(|| {
                let cause = link.send_records(&to, SENDING_TIME).err()?;
                Some(format!(
                    "The records cannot be sent to {} ({cause:#}), and are kept.",
                    to.service
                ))
            })
        });
        let has_judge = !matches!(self.judge(prepared), Judge::Absent);
        Ok(OnRecord { id, review, is_for_inbox, has_judge, notice })
    }

    fn prepare(&self, request: &Request) -> Result<Prepared> {
        let (loaded, terms) =
            self.load(Some(&request.workspace), request.server_tools.as_deref())?;
        let json = request.to_json_for(&loaded.gate, &self.gate_paths)?;
        Ok(Prepared { json, loaded, terms, can_ask: request.can_ask })
    }

    /// The files are read and the service is asked each time, so that a new note or rule counts at once.
    fn load(
        &self,
        workspace: Option<&Workspace>,
        server_tools: Option<&str>,
    ) -> Result<(Arc<Loaded>, Option<Terms>)> {
        let terms = self.link.as_ref().map(Link::terms).transpose()?;
        let sources = sources_under(
            terms.as_ref().map(|terms| &terms.policy),
            &self.flags,
            self.door.default_policy(),
            workspace.map(Workspace::project),
            server_tools,
        )?;
        let mut kept = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = kept.as_ref().filter(|loaded| are_same(&loaded.sources, &sources)) {
            return Ok((loaded.clone(), terms));
        }
        let gate = Gate::load(&self.sandbox, sources.clone())?.resolving_links();
        Ok((kept.insert(Arc::new(Loaded { sources, gate })).clone(), terms))
    }
}

fn are_same(a: &[Source], b: &[Source]) -> bool {
    fn parts(source: &Source) -> [&str; 3] {
        [&source.kind, &source.name, &source.text]
    }
    a.iter().map(parts).eq(b.iter().map(parts))
}
