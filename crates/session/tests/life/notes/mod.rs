//! The user's words, with no model.

mod conditions;
mod corpus;
mod deeds;
mod project;
mod prompts;
mod properties;
mod requests;
mod windows;
