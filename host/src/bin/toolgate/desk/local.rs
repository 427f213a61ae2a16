//! The desk on the user's own machine: their files as they are now, and a record of each review.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use toolgate::{AsyncModel, Gate, Listing, Model, ModelError, Prompt, Review, Sandbox, Source};

use super::approval::{self, AfterYes};
use super::deciding::{self, Begun, ModelReply, Reviewed};
use super::policies::{gate_paths, user_sources};
use super::{Door, OnRecord, Request, Shared, Workspace, allow, record};
use crate::models::AnyModel;

/// Its methods wait for the disk, so async code calls them through [`Desk::off_thread`].
pub struct Desk {
    door: Door,
    shared: Shared,
    sandbox: Sandbox,
    gate_paths: Vec<String>,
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
}

/// How far the rules got with a request.
enum Stage {
    Recorded(Box<OnRecord>),
    /// The judge must be shown this.
    Open(Prompt),
}

/// The user's model. Its client is set up at the first question, since most calls never reach it.
pub struct Judge(Shared);

impl Desk {
    pub fn open(door: Door, shared: &Shared) -> Result<Desk> {
        Ok(Desk {
            door,
            shared: shared.clone(),
            sandbox: shared.sandbox()?,
            gate_paths: gate_paths(shared)?,
            loaded: Mutex::default(),
        })
    }

    /// Fails if the policy or the judge's flags are not valid, so that a door can say so at its start.
    /// With no workspace, no project's policy is read.
    pub fn check(&self, workspace: Option<&Workspace>) -> Result<()> {
        self.shared.model()?;
        self.load(workspace, None).map(drop)
    }

    /// An MCP server's tools, with whether each may be used here.
    pub fn listing(&self, workspace: &Workspace, server_tools: &str) -> Result<Listing> {
        let caller = workspace.caller(&self.gate_paths).to_string();
        Ok(self.load(Some(workspace), Some(server_tools))?.gate.tools(&caller)?)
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
            Stage::Open(prompt) => self.finish(request, &prompt, ask(self.judge(), prompt.clone())),
        }
    }

    /// The review that [`Desk::decide`] would give. It is not recorded, so no door may act on it.
    pub fn preview(&self, request: &Request) -> Result<Review> {
        let Prepared { json, loaded, .. } = self.prepare(request)?;
        Ok(deciding::review(&loaded.gate, &json, |prompt| self.judge().ask(prompt)).review)
    }

    /// [`Desk::decide`] for async code. Dropping the future stops the question to the judge.
    pub async fn decide_async(self: &Arc<Self>, request: Arc<Request>) -> Result<OnRecord> {
        let first = request.clone();
        let prompt = match self.off_thread(move |desk| desk.begin(&first)).await? {
            Stage::Recorded(on_record) => return Ok(*on_record),
            Stage::Open(prompt) => prompt,
        };
        let reply = self.judge().ask_async(&prompt).await;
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

    /// How to make a yes to this question permanent. `toolgate allow` cannot learn the flags of a
    /// door that is not installed, so there is none for a policy that comes from them.
    pub fn advice(&self, asked: &OnRecord) -> Option<String> {
        let Shared { policy, manifest, profile, component, .. } = &self.shared;
        let is_usual_policy = [policy, manifest, profile, component].iter().all(|f| f.is_none());
        is_usual_policy.then(|| allow::advice(self.door, &self.shared, asked))?
    }

    /// Records that a call was refused because one of the methods above failed.
    pub fn record_failure(&self, request: &Request, error: &anyhow::Error) -> Result<OnRecord> {
        record::failure(self.door, &request.to_json(&self.gate_paths)?, error)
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
            Begun::Open(prompt) => Stage::Open(prompt),
        })
    }

    fn finish(&self, request: &Request, shown: &Prompt, reply: ModelReply) -> Result<OnRecord> {
        let prepared = self.prepare(request)?;
        let reviewed = deciding::finish(&prepared.loaded.gate, &prepared.json, shown, reply);
        self.record(&prepared, reviewed)
    }

    fn judge(&self) -> Judge {
        Judge(self.shared.clone())
    }

    fn record(&self, prepared: &Prepared, reviewed: Reviewed) -> Result<OnRecord> {
        record::review(self.door, &prepared.json, &prepared.loaded.sources, reviewed)
    }

    fn prepare(&self, request: &Request) -> Result<Prepared> {
        let loaded = self.load(Some(&request.workspace), request.server_tools.as_deref())?;
        Ok(Prepared { json: request.to_json_for(&loaded.gate, &self.gate_paths)?, loaded })
    }

    /// The files are read each time, so that a new note or rule counts at once.
    fn load(
        &self,
        workspace: Option<&Workspace>,
        server_tools: Option<&str>,
    ) -> Result<Arc<Loaded>> {
        let default_policy = self.door.default_policy();
        let mut sources =
            user_sources(&self.shared, default_policy, workspace.map(Workspace::project))?;
        if let (Some(text), None) = (server_tools, &self.shared.manifest) {
            let name = "the server's tool list".into();
            sources.push(Source { kind: "server-manifest".into(), name, text: text.into() });
        }
        let mut kept = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = kept.as_ref().filter(|loaded| are_same(&loaded.sources, &sources)) {
            return Ok(loaded.clone());
        }
        let gate = Gate::load(&self.sandbox, sources.clone())?.resolving_links();
        Ok(kept.insert(Arc::new(Loaded { sources, gate })).clone())
    }
}

impl Judge {
    pub fn ask(&self, prompt: &Prompt) -> ModelReply {
        self.client()?.complete(prompt)
    }

    async fn ask_async(&self, prompt: &Prompt) -> ModelReply {
        self.client()?.complete_async(prompt).await
    }

    fn client(&self) -> Result<AnyModel, ModelError> {
        let model = self.0.model().map_err(|error| ModelError::Unavailable(format!("{error:#}")));
        model?.ok_or_else(ModelError::absent)
    }
}

fn are_same(a: &[Source], b: &[Source]) -> bool {
    fn parts(source: &Source) -> [&str; 3] {
        [&source.kind, &source.name, &source.text]
    }
    a.iter().map(parts).eq(b.iter().map(parts))
}
