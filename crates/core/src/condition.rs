//! The facts about the work that a note or a rule can require.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    /// A test command has succeeded since the last edit.
    TestsPassed,
    /// Git has no uncommitted change to a tracked file.
    TreeClean,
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
}
