//! The flags that every command shares.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::parser::ValueSource;
use clap::{ArgAction, ArgMatches, Args, FromArgMatches, ValueEnum};
use reqwest::Url;
use toolgate_agents::files::path_word;
use toolgate_agents::{AgentOptions, Program};
use toolgate_core::{Limits, Source};
use toolgate_sandbox::{Gate, ModelApi, ModelOptions, Sandbox, SandboxOptions, limits_source};

use crate::models::{AnyModel, ModelChoice};
use crate::{extends, folders, input};

/// Never a flag, which other users and logs could see.
pub(crate) const MODEL_KEY_VARIABLE: &str = "TOOLGATE_MODEL_API_KEY";
pub const SERVER_KEY_VARIABLE: &str = "TOOLGATE_SERVER_KEY";
/// Together these name one judge.
const JUDGE_FLAGS: [&str; 4] = ["--judge", "--model-url", "--model", "--model-api"];
const UNFIT_FLAG: &str = "--allow-unfit-judge";
const TESTED_FLAG: &str = "--tested-judge";
const LIMITS: &str = "Sandbox and limits";

#[derive(Args, Clone)]
#[command(mut_args(|flag| flag.global(true)))]
pub struct Flags {
    /// A policy file (TOML)
    #[arg(long, env = "TOOLGATE_POLICY", value_name = "FILE", help_heading = "Policy")]
    pub policy: Option<PathBuf>,
    /// The tools that exist: an mnote manifest or an MCP tools/list result (JSON)
    #[arg(long, env = "TOOLGATE_MANIFEST", value_name = "FILE", help_heading = "Policy")]
    pub manifest: Option<PathBuf>,
    /// A Hermes profile, which disables tools (YAML)
    #[arg(long, env = "TOOLGATE_PROFILE", value_name = "FILE", help_heading = "Policy")]
    pub profile: Option<PathBuf>,

    /// The service whose policy, judge, log and inbox to use. Its key is read from TOOLGATE_SERVER_KEY
    #[arg(long, env = "TOOLGATE_SERVER", value_name = "URL", help_heading = "Policy")]
    #[arg(hide_env_values = true, value_parser = service_address)]
    pub server: Option<String>,

    /// Ask your own coding agent, with the login that it has
    #[arg(long, env = "TOOLGATE_JUDGE", value_name = "AGENT", help_heading = "Judge")]
    #[arg(ignore_case = true)]
    pub judge: Option<Program>,
    /// A model server's base, ending in /v1. A key is read from TOOLGATE_MODEL_API_KEY
    #[arg(long, env = "TOOLGATE_MODEL_URL", value_name = "URL", help_heading = "Judge")]
    #[arg(hide_env_values = true)]
    pub model_url: Option<String>,
    /// The model's name on that server, or in that agent
    #[arg(long, env = "TOOLGATE_MODEL", value_name = "NAME", help_heading = "Judge")]
    pub model: Option<String>,
    /// What the server takes: OpenAI's chat messages, raw ChatML, or Anthropic's messages
    #[arg(long, env = "TOOLGATE_MODEL_API", value_name = "API", help_heading = "Judge")]
    #[arg(default_value = "chat", ignore_case = true)]
    pub model_api: ApiFlag,
    /// How long the judge may take, retries included
    #[arg(long, env = "TOOLGATE_MODEL_TIMEOUT", value_name = "SECONDS", help_heading = "Judge")]
    #[arg(default_value = "60", value_parser = seconds)]
    pub model_timeout: Duration,
    /// Ask the judge even though it failed its last test
    #[arg(long, help_heading = "Judge", num_args = 0..=1, require_equals = true, hide_possible_values = true)]
    #[arg(action = ArgAction::Set, default_value = "false", default_missing_value = "true", hide_default_value = true, value_name = "BOOL")]
    pub allow_unfit_judge: bool,
    /// The digest of the judge that passed the test of `install`, which writes this flag.
    #[arg(long, hide = true)]
    pub tested_judge: Option<String>,

    /// Another build of the toolgate world
    #[arg(long, env = "TOOLGATE_COMPONENT", value_name = "FILE", help_heading = LIMITS)]
    pub component: Option<PathBuf>,
    /// The largest request
    #[arg(long, env = "TOOLGATE_MAX_REQUEST_BYTES", value_name = "BYTES", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::default().request_bytes)]
    pub max_request_bytes: usize,
    /// How deep a request may nest
    #[arg(long, env = "TOOLGATE_MAX_NESTING", value_name = "LEVELS", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::default().nesting)]
    pub max_nesting: usize,
    /// The longest reply from the judge
    #[arg(long, env = "TOOLGATE_MAX_REPLY_BYTES", value_name = "BYTES", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::default().reply_bytes)]
    pub max_reply_bytes: usize,
    /// The guest's memory
    #[arg(long, env = "TOOLGATE_GUEST_MEMORY", value_name = "MIB", help_heading = LIMITS)]
    #[arg(default_value_t = SandboxOptions::default().memory_bytes >> 20)]
    pub guest_memory: usize,
    /// The guest's time for one decision, without the wait for the judge
    #[arg(long, env = "TOOLGATE_GUEST_TIMEOUT", value_name = "SECONDS", help_heading = LIMITS)]
    #[arg(default_value = "2", value_parser = seconds)]
    pub guest_timeout: Duration,

    /// The command line as it was parsed, which tells a typed flag from a default.
    #[arg(skip)]
    pub matches: ArgMatches,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ApiFlag {
    Chat,
    Completion,
    Anthropic,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

/// One spelling for each address, with no slash at its end.
pub fn service_address(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("expected an address that starts with https:// or http://")?;
    let has_login = !url.username().is_empty() || url.password().is_some();
    if has_login || url.query().is_some() || url.fragment().is_some() {
        return Err("expected an address with no login, query or fragment");
    }
    Ok(url.as_str().trim_end_matches('/').into())
}

/// A file that is named but cannot be read is an error, never an empty source.
pub fn source(kind: &str, path: &Path) -> Result<Source> {
    let (name, text) = (path.display().to_string(), input::read_text(path)?);
    Ok(Source { kind: kind.into(), name, text })
}

/// Says so if the cache was at fault, which would otherwise show only as a slow start.
pub fn new_sandbox(options: SandboxOptions) -> Result<Sandbox> {
    let sandbox = Sandbox::new(options)?;
    if let Some(fault) = sandbox.cache_fault() {
        crate::print_error(&anyhow::anyhow!("{fault}"));
    }
    Ok(sandbox)
}

impl Flags {
    /// The files that the flags name, and the limits.
    pub fn sources(&self) -> Result<Vec<Source>> {
        let mut sources = self.policy.as_deref().map_or(Ok(Vec::new()), extends::sources)?;
        for (kind, path) in [("manifest", &self.manifest), ("profile", &self.profile)] {
            sources.extend(path.as_ref().map(|path| source(kind, path)).transpose()?);
        }
        sources.push(limits_source(self.limits()));
        Ok(sources)
    }

    pub fn limits(&self) -> Limits {
        Limits {
            request_bytes: self.max_request_bytes,
            nesting: self.max_nesting,
            reply_bytes: self.max_reply_bytes,
        }
    }

    pub fn sandbox_options(&self) -> Result<SandboxOptions> {
        let read = |path: &PathBuf| {
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let mut options = SandboxOptions::default();
        options.component = self.component.as_ref().map(read).transpose()?;
        options.cache_dir = folders::cache().ok();
        options.memory_bytes = self.guest_memory.saturating_mul(1 << 20);
        options.time = self.guest_timeout;
        Ok(options)
    }

    pub fn sandbox(&self) -> Result<Sandbox> {
        new_sandbox(self.sandbox_options()?)
    }

    pub fn gate(&self) -> Result<Gate> {
        let sources = self.sources()?;
        Ok(Gate::load(&self.sandbox()?, sources)?)
    }

    pub fn has_judge(&self) -> bool {
        self.judge.is_some() || self.url().is_some()
    }

    /// Whether `install` tested this very judge, and it passed.
    pub(crate) fn has_tested_judge(&self) -> bool {
        let is_this = |digest: &String| {
            self.model_choice().ok().flatten().is_some_and(|choice| choice.digest() == *digest)
        };
        self.tested_judge.as_ref().is_some_and(is_this)
    }

    /// `None` when no judge is named: there is no default address.
    pub fn model_choice(&self) -> Result<Option<ModelChoice>> {
        let (model, timeout) = (self.model.clone(), self.model_timeout);
        Ok(match (self.judge, self.url()) {
            (Some(_), Some(_)) => {
                bail!("--judge and --model-url, or their variables, name two judges: keep one")
            }
            (Some(program), None) => Some(ModelChoice::Agent(AgentOptions {
                program,
                model,
                timeout,
                data_folder: folders::data,
            })),
            (None, Some(url)) => Some(ModelChoice::Server(self.server_options(url))),
            (None, None) if self.model_api == ApiFlag::Anthropic => {
                bail!(
                    "--model-api anthropic needs --model-url, such as https://api.anthropic.com/v1"
                )
            }
            (None, None) => None,
        })
    }

    pub fn model(&self) -> Result<Option<AnyModel>> {
        self.model_choice()?.map(ModelChoice::open).transpose()
    }

    fn url(&self) -> Option<&str> {
        self.model_url.as_deref().filter(|url| !url.trim().is_empty())
    }

    fn server_options(&self, url: &str) -> ModelOptions {
        let mut options = ModelOptions::new(url);
        options.model = self.model.clone();
        options.api = match self.model_api {
            ApiFlag::Chat => ModelApi::Chat,
            ApiFlag::Completion => ModelApi::Completion,
            ApiFlag::Anthropic => ModelApi::Anthropic,
        };
        options.api_key = std::env::var(MODEL_KEY_VARIABLE).ok();
        options.timeout = self.model_timeout;
        options.reply_bytes = self.max_reply_bytes;
        options.cache_dir = folders::data().ok().map(|data| data.join("model-forms"));
        options
    }

    /// What holds under the `earlier` flags. A flag that was typed now beats them, and they beat a
    /// variable, as they do in a hook.
    pub fn over(&self, earlier: &[String]) -> Result<Flags> {
        let word = |(flag, value)| OsString::from_iter([format!("{flag}=").into(), value]);
        let typed = self.typed().into_iter().map(word);
        let earlier = self.still_meant(earlier).into_iter().flatten().map(OsString::from);
        let parser = Flags::parser().no_binary_name(true).args_override_self(true);
        let matches = parser
            .try_get_matches_from(earlier.chain(typed))
            .map_err(|error| anyhow!(usage_cause(&error)))?;
        Ok(Flags { matches: self.matches.clone(), ..Flags::from_arg_matches(&matches)? })
    }

    /// The names of the user's `earlier` flags that [`Flags::over`] keeps.
    pub fn kept_of<'a>(&self, earlier: &'a [String]) -> Vec<&'a str> {
        let names = self.still_meant(earlier).into_iter().map(name_of);
        names.filter(|name| *name != TESTED_FLAG && !self.has_typed(name)).collect()
    }

    /// Each earlier flag with its value. A model's name means nothing to another kind of judge, so
    /// typing one of those drops all the flags of the old. So does a service, which has its own.
    fn still_meant<'a>(&self, earlier: &'a [String]) -> Vec<&'a [String]> {
        let mut flags: Vec<_> = earlier.chunk_by(|_, next| !next.starts_with("--")).collect();
        let old_agent =
            flags.iter().find(|flag| name_of(flag) == "--judge").map(|flag| flag.join("="));
        let new_agent = self.judge.filter(|_| self.has_typed("--judge"));
        let new_agent = new_agent.map(|program| format!("--judge={}", program.name()));
        let is_new = new_agent.is_some() || self.has_typed("--model-url");
        if self.server.is_some() || (is_new && new_agent != old_agent) {
            flags.retain(|flag| !JUDGE_FLAGS.contains(&name_of(flag)));
        }
        // The user has insisted on one judge, and not on the next.
        if JUDGE_FLAGS.iter().any(|name| self.has_typed(name)) {
            flags.retain(|flag| name_of(flag) != UNFIT_FLAG);
        }
        flags
    }

    pub fn has_typed(&self, name: &str) -> bool {
        self.typed().iter().any(|(flag, _)| flag == name)
    }

    fn typed(&self) -> Vec<(String, OsString)> {
        let typed = |argument: &clap::Arg| {
            let id = argument.get_id().as_str();
            let value = self.matches.try_get_raw(id).ok()??.next_back()?;
            let flag = format!("--{}", argument.get_long()?);
            (self.matches.value_source(id)? == ValueSource::CommandLine)
                .then(|| (flag, value.into()))
        };
        Flags::parser().get_arguments().filter_map(typed).collect()
    }

    fn parser() -> clap::Command {
        Flags::augment_args(clap::Command::new("toolgate"))
    }

    /// The flags and variables in force now, as words for a command line.
    pub(crate) fn to_flags(&self) -> Result<Vec<String>> {
        let file = |path: &Option<PathBuf>| path.as_deref().map(path_word).transpose();
        let values = [
            ("policy", file(&self.policy)?),
            ("manifest", file(&self.manifest)?),
            ("profile", file(&self.profile)?),
            ("server", self.server.clone()),
            ("judge", self.judge.map(|program| program.name().into())),
            ("model-url", self.url().map(String::from)),
            ("model", self.model.clone()),
            ("model-api", self.model_api.to_possible_value().map(|api| api.get_name().into())),
            ("model-timeout", Some(self.model_timeout.as_secs_f64().to_string())),
            ("tested-judge", self.tested_judge.clone()),
            ("component", file(&self.component)?),
            ("max-request-bytes", Some(self.max_request_bytes.to_string())),
            ("max-nesting", Some(self.max_nesting.to_string())),
            ("max-reply-bytes", Some(self.max_reply_bytes.to_string())),
            ("guest-memory", Some(self.guest_memory.to_string())),
            ("guest-timeout", Some(self.guest_timeout.as_secs_f64().to_string())),
        ];
        let known = Flags::parser();
        let mut words = Vec::new();
        for (flag, value) in values {
            let argument = known.get_arguments().find(|argument| argument.get_long() == Some(flag));
            let default = argument.and_then(|argument| argument.get_default_values().first());
            match value.filter(|value| default.is_none_or(|default| default != value.as_str())) {
                Some(value) if value.starts_with('-') => words.push(format!("--{flag}={value}")),
                Some(value) => words.extend([format!("--{flag}"), value]),
                None => {}
            }
        }
        words.extend(self.allow_unfit_judge.then(|| UNFIT_FLAG.into()));
        Ok(words)
    }
}

/// The name of a flag, from its words.
fn name_of(flag: &[String]) -> &str {
    flag.first().and_then(|word| word.split('=').next()).unwrap_or_default()
}

/// What is wrong with a command line, without the usage text.
pub fn usage_cause(error: &clap::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").into()
}
