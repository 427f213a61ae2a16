//! The facts about the work that a note or a rule can require.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A fact about the work that a note or a rule can require.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    /// A test command has succeeded since the last edit.
    TestsPassed,
    /// Git has no uncommitted change to a tracked file.
    TreeClean,
}

impl Condition {
    /// Its word in a policy.
    pub fn name(self) -> &'static str {
        match self {
            Condition::TestsPassed => "tests-passed",
            Condition::TreeClean => "tree-clean",
        }
    }
}

/// What the runtime knows of the work. A fact that is missing is unknown, and so is never true.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct StatedFacts {
    #[serde(alias = "tests_passed")]
    pub tests_passed: Option<bool>,
    #[serde(alias = "tree_clean")]
    pub tree_clean: Option<bool>,
    /// How each entry of a note's `after` has ended, if it has run since the last edit. Null where that is
    /// not known. With this key, a command or a test run that the facts do not name has not succeeded.
    pub succeeded: Option<BTreeMap<String, Option<bool>>>,
    /// The entries of notes' `after_reading` that the agent has read.
    pub read: Vec<String>,
}
