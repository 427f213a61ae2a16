//! cedar-policy, with the request as its context.

mod picked;

use std::collections::HashMap;

use anyhow::{Context as _, Result, bail};
use bench_worker::Job;
use cedar_policy::{
    Authorizer, Context, Entities, EntityUid, Policy, PolicyId, PolicySet, Request,
};
use serde::Serialize;

use crate::picked::Picker;

/// Of the policies that match, the one whose code comes first here decides.
const ORDER: [&str; 9] = [
    "tool_disabled",
    "hard_deny",
    "loop_guard",
    "never_auto",
    "out_of_scope",
    "delegation_off",
    "risk_too_high",
    "no_approval_needed",
    "auto_approved",
];

#[derive(Serialize)]
struct Answer<'a> {
    decision: &'a str,
    needs_human: bool,
    code: &'a str,
    reason: &'a str,
    #[serde(skip)]
    rank: usize,
}

fn answer_of(policy: &Policy) -> Result<Answer<'_>> {
    let code = policy.annotation("code").context("a policy has no @code")?;
    Ok(Answer {
        decision: if policy.effect() == cedar_policy::Effect::Permit { "approve" } else { "deny" },
        needs_human: policy.annotation("person").is_some(),
        code,
        reason: policy.annotation("reason").context("a policy has no @reason")?,
        rank: ORDER
            .iter()
            .position(|known| *known == code)
            .context("a policy has an unknown @code")?,
    })
}

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let policies: PolicySet = job.policy.parse()?;
    let answers = policies.policies().map(|policy| Ok((policy.id(), answer_of(policy)?)));
    let answers: HashMap<&PolicyId, Answer<'_>> = answers.collect::<Result<_>>()?;
    let agent: EntityUid = r#"Agent::"agent""#.parse()?;
    let action: EntityUid = r#"Action::"call""#.parse()?;
    let project: EntityUid = r#"Project::"app""#.parse()?;
    let (authorizer, entities) = (Authorizer::new(), Entities::empty());

    let decide = |context: Context| {
        let request = Request::new(agent.clone(), action.clone(), project.clone(), context, None)?;
        let response = authorizer.is_authorized(&request, &policies, &entities);
        // Cedar skips a policy that fails, which would make it look faster than it is.
        if let Some(error) = response.diagnostics().errors().next() {
            bail!("{error}");
        }
        let deciding =
            response.diagnostics().reason().map(|id| &answers[id]).min_by_key(|answer| answer.rank);
        Ok(serde_json::to_string(deciding.context("no policy settles the request")?)?)
    };
    match job.engine.as_str() {
        "json" => job.serve(|request| decide(Context::from_json_str(request, None)?)),
        "picked" => {
            let picker = Picker::for_policy(&job.policy);
            job.serve(|request| decide(picker.context(request)?))
        }
        other => bail!("no engine is named {other}"),
    }
}
