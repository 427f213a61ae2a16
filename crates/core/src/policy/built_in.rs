//! The policy files in `data/`, as `build.rs` has parsed them.

use super::outline::Outline;
use crate::json::Json::*;

macro_rules! outline {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

pub static AGENT_TOOLS: Outline<'_> = outline!("agent-tools");
pub static PARAMETERS: Outline<'_> = outline!("parameters");
pub static PRESETS: [(&str, Outline<'_>); 4] = [
    ("coding", outline!("coding")),
    ("tinadec", outline!("tinadec")),
    ("mnote", outline!("mnote")),
    ("secrets", outline!("secrets")),
];
