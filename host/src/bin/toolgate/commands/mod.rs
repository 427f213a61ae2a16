//! The command line: flags in, text out.

pub mod admin;
pub mod agents;
mod allow;
pub mod decide;
mod history;
mod hooks;
pub mod listing;
mod logging;
pub mod mcp;
pub mod measure;
mod notes;
pub mod policy;
mod report;
mod serve;
pub mod service;
mod setup;
mod trust;
mod trying;
