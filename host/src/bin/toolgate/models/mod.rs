//! The model that the flags name as the judge: a server's, or the one behind the user's coding agent.

#[cfg_attr(not(unix), path = "agent_elsewhere.rs")]
mod agent;

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use sha2::{Digest, Sha256};
use toolgate::{AsyncModel, Model, ModelClient, ModelError, ModelOptions, Prompt};

use self::agent::AgentModel;

/// Set for an agent that runs as the judge, and so for whatever that agent starts.
const INSIDE_JUDGE_VARIABLE: &str = "TOOLGATE_INSIDE_JUDGE";

/// Fails in a process that the judge started, where a call could set off another judge, without end.
pub fn ensure_outside_judge() -> Result<()> {
    ensure!(std::env::var_os(INSIDE_JUDGE_VARIABLE).is_none(), "the judge may use no tools");
    Ok(())
}

/// A coding agent that can be asked as a model.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Program {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Gemini,
}

impl Program {
    /// Its name on the `PATH`, and after `--judge`.
    pub fn name(self) -> &'static str {
        match self {
            Program::Claude => "claude",
            Program::Codex => "codex",
            Program::Gemini => "gemini",
        }
    }
}

#[derive(Clone)]
pub struct AgentOptions {
    pub program: Program,
    pub model: Option<String>,
    pub timeout: Duration,
}

#[derive(Clone)]
pub enum ModelChoice {
    Server(ModelOptions),
    Agent(AgentOptions),
}

impl ModelChoice {
    pub fn open(self) -> Result<AnyModel> {
        Ok(match self {
            ModelChoice::Server(options) => AnyModel::Server(ModelClient::new(options)?),
            ModelChoice::Agent(options) => AnyModel::Agent(AgentModel::new(options)?),
        })
    }

    /// What to call it before a person.
    pub fn name(&self) -> Option<String> {
        match self {
            ModelChoice::Server(options) => options.model.clone(),
            ModelChoice::Agent(AgentOptions { program, model, .. }) => {
                let model = model.as_ref().map(|model| format!(" ({model})"));
                Some(format!("{}{}", program.name(), model.unwrap_or_default()))
            }
        }
    }

    /// Tells it from another model, as far as flags can.
    pub fn digest(&self) -> String {
        let identity = match self {
            ModelChoice::Server(server) => {
                format!("{:?}", (&server.url, &server.model, server.api))
            }
            ModelChoice::Agent(agent) => format!("{:?}", (agent.program, &agent.model)),
        };
        hex::encode(&Sha256::digest(identity)[..8])
    }
}

/// A model's text, with what it cost where that is known.
pub struct Said {
    pub text: String,
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
}

pub enum AnyModel {
    Server(ModelClient),
    Agent(AgentModel),
}

impl AnyModel {
    /// Needs a tokio runtime. Dropping the future ends the question.
    pub async fn ask(&self, prompt: &Prompt) -> Result<Said, ModelError> {
        match self {
            AnyModel::Server(client) => client.ask(prompt).await.map(|completion| Said {
                text: completion.text,
                prompt_tokens: completion.prompt_tokens,
                completion_tokens: completion.completion_tokens,
            }),
            AnyModel::Agent(agent) => agent.ask(prompt).await,
        }
    }
}

impl AsyncModel for AnyModel {
    async fn complete_async(&self, prompt: &Prompt) -> Result<String, ModelError> {
        self.ask(prompt).await.map(|said| said.text)
    }
}

impl Model for AnyModel {
    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError> {
        match self {
            AnyModel::Server(client) => client.complete(prompt),
            AnyModel::Agent(_) => {
                // On a thread of its own, since the caller's may belong to another runtime.
                let wait = || {
                    let runtime =
                        tokio::runtime::Builder::new_current_thread().enable_all().build();
                    runtime.ok().map(|runtime| runtime.block_on(self.complete_async(prompt)))
                };
                let reply = std::thread::scope(|scope| scope.spawn(wait).join().ok().flatten());
                reply.unwrap_or_else(|| Err(ModelError::Unavailable("the client stopped".into())))
            }
        }
    }
}
