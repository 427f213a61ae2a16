//! Delivering to webhooks. What is due lies in the store, so it outlives a process, and no decision
//! waits for a receiver.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use futures_util::future::try_join_all;
use reqwest::Client;
use reqwest::header::CONTENT_TYPE;
use toolgate_sandbox::{cause_of, http_client};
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
const SENT_AT_ONCE: u32 = 8;
/// The pause after each failure. The last repeats for as long as the question is pending.
const RETRY_SECONDS: [u64; 6] = [1, 3, 10, 30, 60, 120];

impl Service {
    /// Starts on all that is due, and returns when it is time to look again.
    pub(crate) async fn announce(self: Arc<Self>, pages: Arc<str>) -> Result<()> {
        for id in self.store.tenants_with_announcements().await? {
            let Some(tenant) = self.directory.tenant(&id).await? else { continue };
            let Ok(turn) = tenant.announcing.clone().try_lock_owned() else { continue };
            let (service, pages) = (self.clone(), pages.clone());
            tokio::spawn(async move {
                let _turn = turn;
                service.announce_all(&tenant, &pages).await.inspect_err(log_failure).ok();
            });
        }
        tokio::time::timeout(LOOK_EVERY, self.new_question.notified()).await.ok();
        Ok(())
    }

    async fn announce_all(&self, tenant: &Tenant, pages: &str) -> Result<()> {
        while let due = self.store.due_announcements(&tenant.id, SENT_AT_ONCE).await?
            && !due.is_empty()
        {
            let Some(webhook) = &tenant.config().webhook else {
                try_join_all(due.iter().map(|one| self.store.drop_announcement(one))).await?;
                continue;
            };
            let client = http_client(&webhook.address()?).timeout(RECEIVER_TIME).build()?;
            try_join_all(due.iter().map(|one| self.attempt(one, webhook, &client, pages))).await?;
        }
        Ok(())
    }

    async fn attempt(
        &self,
        due: &Announcement,
        webhook: &Webhook,
        client: &Client,
        pages: &str,
    ) -> Result<()> {
        let Announcement { tenant, record_id, attempts } = due;
        if !self.store.claim(due, Time::after(RECEIVER_TIME + LOOK_EVERY)).await? {
            return Ok(());
        }
        let question = self.store.record(tenant, record_id, Detail::Brief).await?;
        if let Some(question) = question.filter(|one| one.status() == Some(Status::Pending)) {
            let body = message::body(webhook.format, tenant, &question, pages).to_string();
            if let Err(error) = deliver(webhook, client, record_id, body).await {
                let seconds = RETRY_SECONDS[(*attempts as usize).min(RETRY_SECONDS.len() - 1)];
                tracing::warn!(
                    tenant,
                    approval = record_id,
                    retry_seconds = seconds,
                    "webhook failed: {error}"
                );
                return self.store.postpone(due, Time::after(Duration::from_secs(seconds))).await;
            }
            tracing::info!(tenant, approval = record_id, "webhook delivered");
        }
        self.store.drop_announcement(due).await
    }
}

/// The error never quotes the address, which may be a secret.
async fn deliver(webhook: &Webhook, client: &Client, record_id: &str, body: String) -> Result<()> {
    let (id, seconds) = (format!("msg_{record_id}"), Time::now().timestamp().as_second());
    let request = client
        .post(webhook.address()?)
        .header(CONTENT_TYPE, "application/json")
        .header("webhook-signature", webhook.sign(&id, seconds, &body)?)
        .header("webhook-timestamp", seconds)
        .header("webhook-id", id);
    let status =
        request.body(body).send().await.map_err(|error| anyhow!(cause_of(error)))?.status();
    ensure!(status.is_success(), "the receiver answered {status}");
    Ok(())
}
