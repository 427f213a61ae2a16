//! The routes of laptops, which see their own disks and so run the tenant's policy themselves.

use std::time::Instant;

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use futures_util::future::try_join_all;
use serde::Deserialize;
use toolgate_core::{ModelError, ModelReply, Stance};
use toolgate_sandbox::AsyncModel;
use toolgate_store::entry::{Entry, Involvement, Prepared};
use toolgate_store::record::{Detail, StoredStance};
use toolgate_store::report::Report;
use toolgate_store::time::Time;
use toolgate_store::{HTTP_DOOR, LaptopPolicy};
use utoipa::ToSchema;

use super::schemas;
use crate::refusal::check_length;
use crate::storing::{Decided, OpenApproval, Unstored};
use crate::{Access, Follower, Ground, Laptop, Refusal, Served};

const MOST_REPORTS: usize = 100;
const LONGEST_NAME: usize = 64;

/// Fetch the policy for a laptop
///
/// For the roles `agent` and `runtime`.
#[utoipa::path(get, path = "/v1/laptop/policy",
    responses((status = 200, description = "The policy in force", body = schemas::LaptopPolicy)),
)]
pub async fn get_laptop_policy(laptop: Follower) -> Served<Json<LaptopPolicy>> {
    let Access { service, tenant, key, .. } = &laptop.0;
    let config = tenant.config();
    if config.component.is_some() {
        let message = "the tenant has a component of its own, which laptops do not run";
        return Err(Ground::Unusable.because(message));
    }
    let policy = service.factory.policy_in_force(&tenant.id).await?;
    Ok(Json(LaptopPolicy {
        tenant: tenant.id.clone(),
        key_name: key.name.clone(),
        key_role: key.role,
        version: policy.version,
        sources: policy.sources,
        has_judge: service.factory.model(&tenant.id, &config.settings)?.is_some(),
        offline_hours: config.settings.limits.offline_hours(),
    }))
}

#[derive(Deserialize, ToSchema)]
pub struct Reports {
    #[schema(value_type = Vec<schemas::Report>, max_items = 100)]
    records: Vec<Report>,
}

/// Add a laptop's decisions to the log
///
/// For the roles `agent` and `runtime`.
#[utoipa::path(post, path = "/v1/laptop/records", request_body = Reports,
    responses((status = 204, description = "Each is in the log, once")),
)]
pub async fn report_records(mut laptop: Laptop, body: Body) -> Served<StatusCode> {
    let Reports { records: reports } = laptop.0.json(body).await?;
    let access @ Access { service, tenant, key, .. } = &laptop.0;
    if reports.len() > MOST_REPORTS {
        return Err(Ground::Invalid.because(format!("send {MOST_REPORTS} records at most")));
    }
    let (reports, entries) = prepare(access, reports, Involvement::None).await?;
    let are_new = try_join_all(entries.into_iter().map(|entry| access.append(entry))).await?;
    for (report, _) in reports.iter().zip(are_new).filter(|(_, is_new)| *is_new) {
        service.metrics.count_decision(&tenant.id, StoredStance::of_review(&report.review));
    }
    service.store.note_answers(&tenant.id, &key.id, &reports).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Put a laptop's question in the inbox
///
/// For the roles `agent` and `runtime`.
#[utoipa::path(post, path = "/v1/laptop/questions", request_body = schemas::Report,
    responses((status = 200, description = "Its approval, which may have been open already", body = OpenApproval)),
)]
pub async fn open_question(mut laptop: Laptop, body: Body) -> Served<Json<OpenApproval>> {
    let report: Report = laptop.0.json(body).await?;
    let access @ Access { service, tenant, .. } = &laptop.0;
    if Stance::of(&report.review.decision) != Stance::Ask {
        return Err(Ground::Invalid.because("the decision does not need a person"));
    }
    let (review, involvement) = (report.review.clone(), access.question());
    let entry = prepare(access, vec![report], involvement).await?.1.swap_remove(0);

    // An agent's hook cannot wait for long, so the agent asks again. It then gets the approval that
    // it opened before, if that is pending or holds an unused yes.
    let lifetime = tenant.config().settings.limits.approval_time();
    let occasion = entry.occasion.as_deref().unwrap_or_default();
    let approved =
        service.store.approved_question(&tenant.id, occasion, Time::before(2 * lifetime));
    if let Some(open) = approved.await?.as_ref().and_then(OpenApproval::of) {
        return Ok(Json(open));
    }
    let decided = Decided { review, approval: OpenApproval::opened_by(&entry, involvement) };
    let stored = access.store(Unstored { decided, entry }).await?;
    stored.approval.map(Json).ok_or_else(|| access.not_stored())
}

/// Use up the yes to a laptop's question
///
/// For the key that opened it.
#[utoipa::path(post, path = "/v1/laptop/questions/{id}/use", params(("id" = String, Path)),
    responses(
        (status = 204, description = "The call may run, once"),
        (status = 409, description = "It holds no yes that can be used", body = Refusal),
    ),
)]
pub async fn use_answer(laptop: Laptop, Path(id): Path<String>) -> Served<StatusCode> {
    let access @ Access { service, tenant, key, .. } = &laptop.0;
    let question = access.approval(&id, Detail::Brief).await?;
    question
        .filter(|one| one.door != HTTP_DOOR && one.key_id.as_ref() == Some(&key.id))
        .ok_or_else(|| Refusal::not_found("approval"))?;
    if !service.store.use_approval(&tenant.id, &id, None).await? {
        return Err(Ground::Conflict.because("the approval holds no yes that can be used"));
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Ask the tenant's judge for a laptop
///
/// For the roles `agent` and `runtime`.
#[utoipa::path(post, path = "/v1/laptop/judge",
    request_body(content = Object, description = "A prompt, as `toolgate schema prompt` describes it"),
    responses((status = 200, description = "The reply's `text`, or else why it is `unavailable` or `invalid`", body = Object)),
)]
pub async fn ask_judge(mut laptop: Laptop, body: Body) -> Served<Json<ModelReply>> {
    let prompt = laptop.0.json(body).await?;
    let Access { service, tenant, .. } = &laptop.0;
    let Some(model) = service.factory.model(&tenant.id, &tenant.config().settings)? else {
        return Ok(Json(Err(ModelError::absent()).into()));
    };
    let asked = Instant::now();
    let reply = model.complete_async(&prompt).await;
    service.metrics.model_seconds.observe(asked.elapsed().as_secs_f64());
    Ok(Json(reply.into()))
}

/// Masking takes time, so it is done where the tenant's guests run.
async fn prepare(
    Access { service, tenant, key, .. }: &Access,
    reports: Vec<Report>,
    involvement: Involvement<'static>,
) -> Served<(Vec<Report>, Vec<Prepared>)> {
    reports.iter().try_for_each(check)?;
    let (tenant_id, key) = (tenant.id.clone(), key.clone());
    let job = move || {
        let prepare = |report: &Report| {
            let entry = Entry {
                tenant: &tenant_id,
                key_id: Some(&key.id),
                policy_version: report.policy_version,
                policy_digest: &report.policy_digest,
                model_reply: report.model_reply.as_deref(),
                involvement,
                report: Some(report),
                ..Entry::new(&report.door, &report.request, &report.review)
            };
            entry.prepare()
        };
        let entries = reports.iter().map(prepare).collect::<anyhow::Result<_>>()?;
        Ok((reports, entries))
    };
    Ok(tenant.run(service, job, |_| false).await?)
}

/// What goes into an index must be short, and no report may pass for the service's own decision.
fn check(report: &Report) -> Served<()> {
    let decision = &report.review.decision;
    for (field, text) in [
        ("id", &report.id),
        ("door", &report.door),
        ("policy_digest", &report.policy_digest),
        ("code", &decision.code),
        ("call_digest", &decision.call_digest),
    ] {
        check_length(field, text, LONGEST_NAME)?;
    }
    if report.door == HTTP_DOOR {
        return Err(Ground::Invalid.because("`door` must be a laptop's own"));
    }
    Ok(())
}
