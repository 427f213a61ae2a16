//! Delivering to webhooks. What is due lies in the store, so it outlives a process, and no decision
//! waits for a receiver.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response, StatusCode};
use tokio::sync::Semaphore;
use toolgate_sandbox::{asked_pause, cause_of, http_client};
use toolgate_store::announcements::Announcement;
use toolgate_store::record::{Detail, Status};
use toolgate_store::time::Time;

use super::{Webhook, message};
use crate::tenant::Tenant;
use crate::{Service, log_failure};

/// How soon a retry, or what another replica has left, is noticed.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const RECEIVER_TIME: Duration = Duration::from_secs(15);
/// For each tenant, so that a slow receiver holds up only its own.
const SENT_AT_ONCE: usize = 16;
/// The pause after each failure. The last repeats for as long as the question is pending.
const RETRY_SECONDS: [u64; 6] = [1, 3, 10, 30, 60, 120];
const LONGEST_ASKED_PAUSE: Duration = Duration::from_secs(3600);
/// Standard Webhooks takes these for signs of a receiver that is overloaded.
const OVERLOADED: [StatusCode; 3] =
    [StatusCode::TOO_MANY_REQUESTS, StatusCode::BAD_GATEWAY, StatusCode::GATEWAY_TIMEOUT];

/// How fast this replica may send to one tenant's receiver.
pub struct Deliveries {
    slots: Arc<Semaphore>,
    paused_until: AtomicI64,
}

impl Default for Deliveries {
    fn default() -> Self {
        Deliveries { slots: Arc::new(Semaphore::new(SENT_AT_ONCE)), paused_until: 0.into() }
    }
}

impl Service {
    /// Starts on all that is due, and returns when it is time to look again.
    pub(crate) async fn announce(self: Arc<Self>, pages: Arc<str>) -> Result<()> {
        for id in self.store.tenants_with_announcements().await? {
            if let Some(tenant) = self.directory.tenant(&id).await? {
                self.start_deliveries(&tenant, &pages).await.inspect_err(log_failure).ok();
            }
        }
        tokio::time::timeout(LOOK_EVERY, self.new_question.notified()).await.ok();
        Ok(())
    }

    /// Each runs by itself, so that one which hangs holds up no other.
    async fn start_deliveries(
        self: &Arc<Self>,
        tenant: &Arc<Tenant>,
        pages: &Arc<str>,
    ) -> Result<()> {
        let Deliveries { slots, paused_until } = &tenant.deliveries;
        let free = slots.available_permits() as u32;
        if free == 0 || Time::now().0 < paused_until.load(Ordering::Relaxed) {
            return Ok(());
        }
        let all_due = self.store.due_announcements(&tenant.id, free).await?;
        let Some(webhook) = tenant.config().live_webhook().cloned() else {
            let dropping = all_due.iter().map(|due| self.store.drop_announcement(due));
            return futures_util::future::try_join_all(dropping).await.map(drop);
        };
        let client = http_client(&webhook.address()?).timeout(RECEIVER_TIME).build()?;
        for due in all_due {
            let slot = slots.clone().acquire_owned().await?;
            if !self.store.claim(&due, Time::after(RECEIVER_TIME + LOOK_EVERY)).await? {
                continue;
            }
            let (service, tenant, pages) = (self.clone(), tenant.clone(), pages.clone());
            let (webhook, client) = (webhook.clone(), client.clone());
            tokio::spawn(async move {
                let attempt = service.attempt(&tenant, &due, &webhook, &client, &pages);
                attempt.await.inspect_err(log_failure).ok();
                drop(slot);
                service.new_question.notify_one();
            });
        }
        Ok(())
    }

    async fn attempt(
        &self,
        Tenant { deliveries, .. }: &Tenant,
        due: &Announcement,
        webhook: &Webhook,
        client: &Client,
        pages: &str,
    ) -> Result<()> {
        let Announcement { tenant, record_id, attempts } = due;
        let question = self.store.record(tenant, record_id, Detail::Brief).await?;
        let Some(question) = question.filter(|one| one.status() == Some(Status::Pending)) else {
            return self.store.drop_announcement(due).await;
        };
        let body = message::body(webhook.format, tenant, &question, pages).to_string();
        let mut pause =
            Duration::from_secs(RETRY_SECONDS[(*attempts as usize).min(RETRY_SECONDS.len() - 1)]);
        let cause = match deliver(webhook, client, record_id, body).await {
            Ok(reply) if reply.status().is_success() => {
                tracing::info!(tenant, approval = record_id, "webhook delivered");
                return self.store.drop_announcement(due).await;
            }
            Ok(reply) if reply.status() == StatusCode::GONE => {
                tracing::warn!(tenant, "webhook disabled: the receiver answered 410 Gone");
                let gone = serde_json::to_string(&Webhook { is_gone: true, ..webhook.clone() })?;
                self.store.replace_webhook(tenant, serde_json::to_string(webhook)?, gone).await?;
                self.directory.publish().await?;
                return self.store.drop_announcement(due).await;
            }
            Ok(reply) => {
                let asked = asked_pause(reply.headers());
                pause = pause.max(asked.unwrap_or_default().min(LONGEST_ASKED_PAUSE));
                if asked.is_some() || OVERLOADED.contains(&reply.status()) {
                    deliveries.paused_until.fetch_max(Time::after(pause).0, Ordering::Relaxed);
                }
                format!("the receiver answered {}", reply.status())
            }
            Err(error) => error.to_string(),
        };
        tracing::warn!(
            tenant,
            approval = record_id,
            retry_seconds = pause.as_secs(),
            "webhook failed: {cause}"
        );
        self.store.postpone(due, Time::after(pause)).await
    }
}

/// The error never quotes the address, which may be a secret.
async fn deliver(
    webhook: &Webhook,
    client: &Client,
    record_id: &str,
    body: String,
) -> Result<Response> {
    let (id, seconds) = (format!("msg_{record_id}"), Time::now().timestamp().as_second());
    let request = client
        .post(webhook.address()?)
        .header(CONTENT_TYPE, "application/json")
        .header("webhook-signature", webhook.sign(&id, seconds, &body)?)
        .header("webhook-timestamp", seconds)
        .header("webhook-id", id);
    request.body(body).send().await.map_err(|error| anyhow!(cause_of(error)))
}
