//! The gate as this door uses it: the user's files as they are now, and a record of each decision.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;
use toolgate::{AsyncModel, Decision, Gate, Listing, ModelClient, Sandbox, Source, Step};

use crate::desk::policies::{gate_paths, user_sources};
use crate::folders;
use crate::options::Shared;
use crate::store::approvals::Answer;
use crate::store::local::{LocalStore, Recorded};

const DOOR: &str = "mcp";
/// It knows no tool and delegates nothing, so every call goes to a person.
const DEFAULT_POLICY: &str = "";
const WAIT_FOR_STORE: Duration = Duration::from_secs(5);

pub struct Guard {
    shared: Shared,
    sandbox: Sandbox,
    model: Option<ModelClient>,
    /// Where the gate and the server were started.
    root: PathBuf,
    caller: Value,
    loaded: RefCell<Option<(Vec<Source>, Gate)>>,
}

/// A decision that is on record.
pub struct Judged {
    pub decision: Decision,
    record_id: String,
    evidence: Value,
}

impl Guard {
    /// Fails on a policy that is not valid, before any server is started.
    pub fn new(shared: &Shared) -> Result<Self> {
        let root = std::env::current_dir().context("cannot find the current folder")?;
        let caller = json!({
            "workspace_root": root.to_str().context("the current folder's name is not UTF-8")?,
            "home": std::env::home_dir().as_deref().and_then(|home| home.to_str()),
            "gate_paths": gate_paths(shared)?,
        });
        let (sandbox, model) = (shared.sandbox()?, shared.model()?);
        let guard = Guard {
            shared: shared.clone(),
            sandbox,
            model,
            root,
            caller,
            loaded: RefCell::default(),
        };
        Gate::load(&guard.sandbox, guard.sources(r#"{"tools": []}"#)?)?;
        Ok(guard)
    }

    pub async fn listing(&self, manifest: &str) -> Result<Listing> {
        let gate = self.gate(&self.sources(manifest)?).await?;
        let caller = self.caller.to_string();
        Ok(spawn_blocking(move || gate.tools(&caller)).await??)
    }

    pub async fn judge(
        &self,
        manifest: &str,
        tool_call: &Value,
        evidence: Value,
    ) -> Result<Judged> {
        let (sources, request) = (self.sources(manifest)?, self.request(tool_call, &evidence));
        let (decision, model_reply) = match self.begin(&sources, &request).await? {
            Step::Decided(decision) => (decision, None),
            Step::Judge(pending) => {
                let reply = self.model.complete_async(pending.prompt()).await;
                let text = reply.as_ref().ok().cloned();
                (spawn_blocking(move || pending.finish(reply)).await?, text)
            }
        };
        let record_id = record(sources, request, decision.clone(), model_reply).await?;
        Ok(Judged { decision, record_id, evidence })
    }

    /// Runs the rules again, and returns their refusal if it is not the one that was overruled.
    pub async fn new_objection(
        &self,
        manifest: &str,
        tool_call: &Value,
        earlier: &Judged,
    ) -> Result<Option<Decision>> {
        let (sources, request) =
            (self.sources(manifest)?, self.request(tool_call, &earlier.evidence));
        match self.begin(&sources, &request).await? {
            Step::Decided(now) if !now.is_approved() && now.reason != earlier.decision.reason => {
                record(sources, request, now.clone(), None).await.map(|_| Some(now))
            }
            _ => Ok(None),
        }
    }

    pub async fn record_answer(&self, judged: &Judged, approved: bool) -> Result<()> {
        let (id, answer) =
            (judged.record_id.clone(), if approved { Answer::Yes } else { Answer::No });
        spawn_blocking(move || open_store()?.answer(&id, answer)).await?
    }

    fn request(&self, tool_call: &Value, evidence: &Value) -> String {
        json!({ "tool_call": tool_call, "session_evidence": evidence, "caller": self.caller })
            .to_string()
    }

    /// Read for each call, so that a new note or rule counts at once.
    fn sources(&self, manifest: &str) -> Result<Vec<Source>> {
        let mut sources = user_sources(&self.shared, DEFAULT_POLICY, Some(&self.root))?;
        if self.shared.manifest.is_none() {
            let name = "the server's tool list".into();
            sources.push(Source { kind: "server-manifest".into(), name, text: manifest.into() });
        }
        Ok(sources)
    }

    async fn begin(&self, sources: &[Source], request: &str) -> Result<Step> {
        let (gate, request) = (self.gate(sources).await?, request.to_owned());
        Ok(spawn_blocking(move || gate.begin(&request)).await?)
    }

    async fn gate(&self, sources: &[Source]) -> Result<Gate> {
        if let Some((_, gate)) =
            self.loaded.borrow().as_ref().filter(|(loaded, _)| are_same(loaded, sources))
        {
            return Ok(gate.clone());
        }
        let (sandbox, to_load) = (self.sandbox.clone(), sources.to_vec());
        let gate = spawn_blocking(move || Gate::load(&sandbox, to_load)).await??.resolving_links();
        self.loaded.replace(Some((sources.to_vec(), gate.clone())));
        Ok(gate)
    }
}

fn are_same(a: &[Source], b: &[Source]) -> bool {
    fn parts(source: &Source) -> [&str; 3] {
        [&source.kind, &source.name, &source.text]
    }
    a.iter().map(parts).eq(b.iter().map(parts))
}

/// Opened for each write, so that a store which was moved or deleted takes no record with it.
fn open_store() -> Result<LocalStore> {
    LocalStore::open(&folders::store_file()?, WAIT_FOR_STORE)
}

async fn record(
    sources: Vec<Source>,
    request: String,
    decision: Decision,
    reply: Option<String>,
) -> Result<String> {
    let write = move || {
        let model_reply = reply.as_deref();
        let recorded = Recorded {
            door: DOOR,
            request: &request,
            review: &decision.into(),
            sources: &sources,
            model_reply,
        };
        open_store()?.record(&recorded)
    };
    spawn_blocking(write).await?.context("cannot record the decision in the store")
}
