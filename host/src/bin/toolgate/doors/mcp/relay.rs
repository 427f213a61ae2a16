//! Passes messages between client and server, but for `tools/list` and `tools/call`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use rmcp::model::{
    ClientNotification, CustomRequest, ErrorData, GetMeta, JsonRpcRequest, RequestId,
};
use serde_json::Value;
use tokio::sync::Notify;
use tokio::task::AbortHandle;

use super::call::{self, Waiting};
use super::catalog::Catalog;
use super::evidence::Evidence;
use super::guard::Guard;
use super::protocol::Terms;
use super::rounds::Rounds;
use super::wire::{Message, Peer, Reply};

pub struct Relay {
    pub client: Peer,
    pub server: Peer,
    pub guard: Guard,
    pub catalog: Catalog,
    pub evidence: RefCell<Evidence>,
    pub rounds: RefCell<Rounds<Waiting>>,
    /// What `initialize` settled.
    agreed: RefCell<Terms>,
    /// The client's requests that the gate is working on.
    tasks: RefCell<HashMap<RequestId, AbortHandle>>,
    task_ended: Notify,
}

impl Relay {
    pub fn new(client: Peer, server: Peer, guard: Guard) -> Rc<Self> {
        Rc::new(Relay {
            client,
            server,
            guard,
            catalog: Catalog::default(),
            evidence: RefCell::default(),
            rounds: RefCell::default(),
            agreed: RefCell::default(),
            tasks: RefCell::default(),
            task_ended: Notify::new(),
        })
    }

    pub fn on_client_message(self: &Rc<Self>, message: Message) {
        let Some(message) = self.client.claim(message) else { return };
        match message {
            Message::Request(request) => self.on_request(request),
            Message::Notification(notification) => self.on_notification(notification.notification),
            reply => self.server.send(reply),
        }
    }

    pub fn on_server_message(&self, message: Message) {
        let Some(message) = self.server.claim(message) else { return };
        if let Message::Notification(notification) = &message
            && notification.notification.method() == "notifications/tools/list_changed"
        {
            self.catalog.has_changed();
        }
        self.client.send(message);
    }

    fn on_request(
        self: &Rc<Self>,
        JsonRpcRequest { id, request, .. }: JsonRpcRequest<CustomRequest>,
    ) {
        let relay = self.clone();
        match request.method.as_str() {
            "initialize" => {
                self.work_on(id.clone(), async move { relay.initialize(id, request).await })
            }
            "tools/list" => self.work_on(id, async move { relay.list_tools(request).await }),
            "tools/call" => {
                self.work_on(id.clone(), async move { call::handle(&relay, id, request).await })
            }
            _ => self.server.send(Message::request(request, id)),
        }
    }

    fn on_notification(&self, notification: ClientNotification) {
        if let ClientNotification::CancelledNotification(cancelled) = &notification
            && let Some(task) =
                cancelled.params.request_id.as_ref().and_then(|id| self.end_task(id))
        {
            // That also cancels what the task has asked of either side.
            task.abort();
        } else if notification.method().starts_with("notifications/") {
            // Anything else is a request without an id, which a lax server would run unjudged.
            self.server.send(Message::notification(notification));
        }
    }

    fn work_on(self: &Rc<Self>, id: RequestId, work: impl Future<Output = Reply> + 'static) {
        if self.tasks.borrow().contains_key(&id) {
            return self
                .client
                .reply(id, Err(ErrorData::invalid_request("toolgate: this id is in use", None)));
        }
        let (relay, own_id) = (self.clone(), id.clone());
        let task = async move {
            let reply = work.await;
            relay.end_task(&own_id);
            relay.client.reply(own_id, reply);
        };
        self.tasks.borrow_mut().insert(id, tokio::task::spawn_local(task).abort_handle());
    }

    fn end_task(&self, id: &RequestId) -> Option<AbortHandle> {
        self.task_ended.notify_one();
        self.tasks.borrow_mut().remove(id)
    }

    pub async fn until_idle(&self) {
        while !self.tasks.borrow().is_empty() {
            self.task_ended.notified().await;
        }
    }

    pub fn terms_of(&self, request: &CustomRequest) -> Terms {
        Terms::stated(request.get_meta()).unwrap_or_else(|| self.agreed.borrow().clone())
    }

    async fn initialize(&self, id: RequestId, request: CustomRequest) -> Reply {
        let offer = request.params.clone().unwrap_or(Value::Null);
        let answer = self.server.request_as(id, request).await?;
        self.agreed.replace(Terms::agreed(&offer, &answer));
        Ok(answer)
    }

    async fn list_tools(&self, request: CustomRequest) -> Reply {
        if request.params.as_ref().is_some_and(|params| !params["cursor"].is_null()) {
            return Err(ErrorData::invalid_params(
                "toolgate lists all tools at once, so it knows no cursor",
                None,
            ));
        }
        let terms = self.terms_of(&request);
        let tools = self.catalog.fetch(&self.server, &terms).await?;
        let listing = self.guard.listing(&tools.manifest).await;
        let listing = listing
            .map_err(|error| ErrorData::internal_error(format!("toolgate: {error:#}"), None))?;
        let enabled = listing
            .tools
            .iter()
            .filter(|tool| tool.enabled)
            .map(|tool| tool.name.as_str())
            .collect();
        Ok(tools.showing(&enabled, &terms))
    }
}
