//! What differs between coding agents: their folders, the events and replies of their hooks, their
//! settings files, and their use as a judge.
//!
//! It knows no policy, store or flags. This crate is an internal part of toolgate.

mod agent;
pub mod allow_list;
mod claude_code;
mod codex;
mod codex_turn;
pub mod command;
mod copilot;
mod cursor;
pub mod ending;
pub mod event;
mod fields;
pub mod files;
mod folders;
mod gemini;
mod heading;
#[cfg_attr(not(unix), path = "judge_elsewhere.rs")]
mod judge;
mod judging;
mod permission_mode;
pub mod protocol;
pub mod reply;
pub mod settings;

pub use self::agent::Agent;
pub use self::folders::AgentFolders;
pub use self::heading::Heading;
pub use self::judge::AgentModel;
pub use self::judging::{AgentOptions, Program, Said, ensure_outside_judge};
pub use self::permission_mode::PermissionMode;
pub use self::protocol::Mode;
