//! The built program, driven as coding agents and their users drive it.

#![cfg(unix)]

mod agent_judge;
mod allow_list;
mod answers;
mod cases;
mod codex;
mod copilot;
mod cursor;
mod disk;
mod evidence;
mod failures;
mod install;
mod judge;
mod judge_prompt;
mod kept_notes;
mod modes;
mod notes;
mod prompts;
mod protocols;
mod remembered;
mod roots;
mod self_protection;
mod stakes;
#[path = "../support/mod.rs"]
mod support;
mod surroundings;
mod tools;
mod user;
mod workspace;
