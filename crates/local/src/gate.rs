//! The gate on the user's own machine: their files as they are now, and a record of each review.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use toolgate_agents::Agent;
use toolgate_core::{Listing, ModelReply, Review, Source};
use toolgate_sandbox::{Gate, Sandbox};
use toolgate_session::{Action, Asks, Called, Event, Host, Stepped};
use toolgate_store::entry::{Entry, Involvement, policy_digest};
use toolgate_store::record::short_id;

use crate::flags::Flags;
use crate::judge::Judge;
use crate::laptop::{Link, Terms, is_headless};
use crate::measure::unfit;
use crate::policies::{gate_paths, sources_under};
use crate::record::{self, Recorder, SENDING_TIME};
use crate::{Door, Request, Workspace};

/// Its methods wait for the disk, so async code calls them through [`LocalGate::off_thread`].
pub struct LocalGate {
    door: Door,
    flags: Flags,
    sandbox: Sandbox,
    gate_paths: Vec<String>,
    /// The service that the user has joined.
    pub(crate) link: Option<Link>,
    /// The gate is loaded again only when one of its sources has changed.
    loaded: Mutex<Option<Arc<Loaded>>>,
}

struct Loaded {
    sources: Vec<Source>,
    gate: Gate,
}

/// An action whose review is in the store. A door acts on no other.
#[derive(Clone)]
pub struct OnRecord {
    pub action: Action,
    /// By this a person's answer finds the record. It is empty for an action with no review.
    pub id: String,
    /// Who must be shown a prompt.
    pub judge: Judge,
    /// What the user must be told of their service.
    pub notice: Option<String>,
    /// For a question: the command that ends it for good, if one would.
    pub advice: Option<String>,
}

/// A step, with what it was taken under.
struct Taken {
    stepped: Stepped,
    loaded: Arc<Loaded>,
    terms: Option<Terms>,
    judge: Judge,
}

impl LocalGate {
    pub fn open(door: Door, flags: &Flags) -> Result<LocalGate> {
        Ok(LocalGate {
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

    /// An MCP server's tools, with whether each may be used here.
    pub fn listing(&self, workspace: &Workspace, server_tools: &str) -> Result<Listing> {
        let caller = workspace.caller(&self.gate_paths).to_string();
        Ok(self.load(Some(workspace), Some(server_tools))?.0.gate.tools(&caller)?)
    }

    /// Tells the gate of an event in a call's life, and records a review that is new since `last`.
    pub fn step(
        &self,
        request: &Request,
        event: Event,
        last: Option<&OnRecord>,
    ) -> Result<OnRecord> {
        self.step_into(Recorder::default(), request, event, last)
    }

    pub(crate) fn step_into(
        &self,
        recorder: Recorder,
        request: &Request,
        event: Event,
        last: Option<&OnRecord>,
    ) -> Result<OnRecord> {
        let model_reply = match &event {
            Event::Verdict(ModelReply::Text(text)) => Some(text.clone()),
            _ => None,
        };
        let Taken { stepped: Stepped { action, request: judged, .. }, loaded, terms, judge } =
            self.take(request, event)?;
        let Some(review) = action.review() else {
            return Ok(OnRecord { action, id: String::new(), judge, notice: None, advice: None });
        };
        let is_same = |old: &Review| old.decision.decision_id == review.decision.decision_id;
        if let Some(last) = last.filter(|last| last.action.review().is_some_and(is_same)) {
            return Ok(OnRecord { action, ..last.clone() });
        }
        let joined = self.link.as_ref().zip(terms.as_ref());
        let destination = joined.map(|(link, terms)| link.destination(&terms.policy));
        let judged = judged.context("the gate gave no request to record")?;
        let (door, is_for_inbox) = (self.door.name(), matches!(action, Action::AskInbox(_)));
        let entry = Entry {
            policy_version: joined.map(|(_, terms)| terms.policy.version),
            policy_digest: &policy_digest(&loaded.sources),
            model_reply: model_reply.as_deref(),
            involvement: if is_for_inbox { Involvement::BoundForInbox } else { Involvement::None },
            ..Entry::new(&door, &judged, review)
        };
        let (id, is_masked) = recorder.write(&entry, destination.as_ref())?;
        let notice = joined.zip(destination).and_then(|((link, terms), to)| {
            terms.outage.clone().or_else(|| {
                let cause = link.send_records(&to, SENDING_TIME).err()?;
                Some(format!(
                    "The records cannot be sent to {} ({cause:#}), and are kept.",
                    to.service
                ))
            })
        });
        // No rule is made from a record that hides a part of its call.
        let advice = review.advice(short_id(&id), self.door == Door::Hook(Agent::ClaudeCode));
        let advice = advice.filter(|_| !is_masked && self.takes_new_rules());
        Ok(OnRecord { action, id, judge, notice, advice })
    }

    /// What a door would be told to do, once the judge has spoken. It is not recorded, so no door may act on it.
    pub fn preview(&self, request: &Request) -> Result<Action> {
        let called = Called { allow_list: request.workspace.allow_list(), ..Called::default() };
        let Taken { stepped, judge, .. } = self.take(request, Event::Call(called))?;
        let Action::AskJudge(prompt) = &stepped.action else { return Ok(stepped.action) };
        Ok(self.take(request, Event::Verdict(judge.ask(prompt)))?.stepped.action)
    }

    /// Tells the gate how a call ended. That needs no policy, so none is read or fetched.
    pub fn report(&self, request: &Request, event: Event) -> Result<()> {
        let loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let gate = &loaded.context("the call was never decided")?.gate;
        request.conversation.step(gate, request.host, &request.key, event, "").map(drop)
    }

    /// Under a service, only its admin can add one. And `toolgate allow` cannot learn the flags of a
    /// door that is not installed.
    fn takes_new_rules(&self) -> bool {
        let Flags { policy, manifest, profile, component, .. } = &self.flags;
        let is_usual_policy = [policy, manifest, profile, component].iter().all(|f| f.is_none());
        self.link.is_none() && (is_usual_policy || self.door != Door::Mcp)
    }

    /// Records that a call was refused because one of the methods above failed.
    pub fn record_failure(&self, request: &Request, error: &anyhow::Error) -> Result<()> {
        let service = self.flags.server.as_deref();
        record::failure(self.door, service, &request.to_json(&self.gate_paths)?, error)
    }

    /// Runs `work` on a thread that may wait.
    pub async fn off_thread<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&LocalGate) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let gate = self.clone();
        tokio::task::spawn_blocking(move || work(&gate)).await?
    }

    fn take(&self, request: &Request, event: Event) -> Result<Taken> {
        let (loaded, terms) =
            self.load(Some(&request.workspace), request.server_tools.as_deref())?;
        // Under a service, a judge of the user's own could approve what the tenant's would not.
        let judge = match (&self.link, &terms) {
            (Some(link), Some(terms)) if terms.policy.has_judge => Judge::Tenants(link.clone()),
            (None, _) if self.flags.has_judge() && !unfit::is_set_aside(&self.flags) => {
                Judge::Own(self.flags.clone().into())
            }
            _ => Judge::Absent,
        };
        let only_watches = matches!(self.door, Door::Watch(_));
        let has_inbox = self.link.is_some() && !only_watches;
        let host = Host {
            has_judge: !matches!(judge, Judge::Absent),
            asks: if has_inbox && is_headless() { Asks::Nobody } else { request.host.asks },
            has_inbox,
            only_watches,
            ..request.host
        };
        let json = request.to_json(&self.gate_paths)?;
        let stepped = request.conversation.step(&loaded.gate, host, &request.key, event, &json)?;
        Ok(Taken { stepped, loaded, terms, judge })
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
