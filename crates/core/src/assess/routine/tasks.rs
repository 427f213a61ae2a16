//! Usual tasks with flags or variables that the tables lack.

use crate::facts::Facts;
use crate::policy::{Group, Groups, Policy};

/// Such a task runs the project's code as it would without them.
pub fn admit(policy: &Policy, facts: &mut Facts<'_>, groups: Groups) {
    let is_on = groups.has(Group::TaskFlags) && policy.settings.trust_project_code;
    for part in facts.parts.iter_mut().filter(|_| is_on) {
        if part.command.as_ref().is_some_and(|command| command.has_plain_extras) {
            part.count_as_usual_task();
        }
    }
}
