//! Passes messages between client and server, but for `tools/list`, `tools/call` and `resources/read`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use rmcp::model::{ErrorData, RequestId};
use tokio::sync::Notify;
use tokio::task::{AbortHandle, yield_now};
use toolgate_local::{Conversation, LocalGate, Workspace};

use crate::body::Body;
use crate::call::{self, Waiting};
use crate::catalog::Catalog;
use crate::incoming::Incoming;
use crate::message::{Invocation, Message, Reply, Unreadable};
use crate::outline::Shape;
use crate::params::{CALL_TOOL, READ_RESOURCE};
use crate::peer::{CANCELLED, Peer};
use crate::progress::{PROGRESS, ProgressFigures};
use crate::protocol::Negotiated;
use crate::rounds::Rounds;

const TOOLS_CHANGED: &str = "notifications/tools/list_changed";
/// Past this a request is refused. To wait for room would keep out the answers that make room.
const MAX_TASKS: usize = 4096;

pub struct Relay {
    pub client: Peer,
    pub server: Peer,
    pub server_name: String,
    pub gate: Arc<LocalGate>,
    pub workspace: Workspace,
    pub catalog: Catalog,
    pub conversation: Conversation,
    pub progress: ProgressFigures,
    pub rounds: RefCell<Rounds<Waiting>>,
    /// What `initialize` settled.
    agreed: RefCell<Negotiated>,
    /// The client's requests that the gate is working on.
    tasks: RefCell<HashMap<RequestId, AbortHandle>>,
    task_ended: Notify,
}

impl Relay {
    pub fn new(
        client: Peer,
        server: Peer,
        server_name: String,
        gate: LocalGate,
        workspace: Workspace,
        catalog: Catalog,
    ) -> Rc<Self> {
        Rc::new(Relay {
            client,
            server,
            server_name,
            gate: Arc::new(gate),
            workspace,
            catalog,
            conversation: Conversation::in_memory(),
            progress: ProgressFigures::default(),
            rounds: RefCell::default(),
            agreed: RefCell::default(),
            tasks: RefCell::default(),
            task_ended: Notify::new(),
        })
    }

    /// Returns when the client's output has ended.
    pub async fn hear_client(self: &Rc<Self>, incoming: &mut Incoming) {
        while let Some(line) = incoming.next().await {
            match self.client.receive(line) {
                Some(Message::Request(id, request)) => self.on_request(id, request),
                Some(Message::Notification(notification)) => self.on_notification(notification),
                Some(reply) => self.server.pass(&reply),
                None => {}
            }
            // Lets a request that the gate only passes on go out before the next message does.
            yield_now().await;
            self.client.may_be_heard(&self.server).await;
        }
    }

    /// Returns when the server's output has ended.
    pub async fn hear_server(&self, incoming: &mut Incoming) {
        while let Some(mut line) = incoming.next().await {
            self.note_server_line(&mut line);
            match self.server.receive(line) {
                Some(message) => self.client.pass(&message),
                // Lets a reply that the gate waited for go out before the next message does.
                None => yield_now().await,
            }
            self.server.may_be_heard(&self.client).await;
        }
    }

    fn note_server_line(&self, line: &mut Result<Message, Unreadable>) {
        match line {
            Ok(Message::Notification(Invocation { method, .. }))
            | Err(Unreadable { shape: Shape::Notification { method }, .. })
                if method == TOOLS_CHANGED =>
            {
                self.catalog.has_changed();
            }
            Ok(Message::Notification(notification)) if notification.method == PROGRESS => {
                self.progress.keep_rising(notification);
            }
            _ => {}
        }
    }

    fn on_request(self: &Rc<Self>, id: RequestId, request: Invocation) {
        let relay = self.clone();
        match request.method.as_str() {
            "initialize" => {
                self.work_on(id.clone(), async move { relay.initialize(id, request).await })
            }
            "tools/list" => self.work_on(id, async move {
                relay.list_tools(request).await.unwrap_or_else(|error| error)
            }),
            CALL_TOOL | READ_RESOURCE => {
                self.work_on(id.clone(), async move { call::handle(&relay, id, request).await })
            }
            _ => self.server.pass(&Message::Request(id, request)),
        }
    }

    fn on_notification(&self, notification: Invocation) {
        if notification.method == CANCELLED
            && let Some(task) = notification.param("requestId").and_then(|id| self.end_task(&id))
        {
            // That also cancels what the task has asked of either side.
            task.abort();
        } else if notification.method.starts_with("notifications/") {
            // Anything else is a request without an id, which a lax server would run unjudged.
            self.server.pass(&Message::Notification(notification));
        }
    }

    fn work_on(self: &Rc<Self>, id: RequestId, work: impl Future<Output = Reply> + 'static) {
        let mut tasks = self.tasks.borrow_mut();
        if tasks.contains_key(&id) {
            let error = ErrorData::invalid_request("toolgate: this id is in use", None);
            return self.client.reply(Some(id), error.into());
        }
        if tasks.len() >= MAX_TASKS {
            let cause = format!("toolgate: {MAX_TASKS} requests are open; wait for their replies");
            return self.client.reply(Some(id), ErrorData::internal_error(cause, None).into());
        }
        let (relay, own_id) = (self.clone(), id.clone());
        let task = async move {
            let reply = work.await;
            relay.end_task(&own_id);
            relay.client.reply(Some(own_id), reply);
        };
        tasks.insert(id, tokio::task::spawn_local(task).abort_handle());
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

    pub fn terms_of(&self, request: &Invocation) -> Negotiated {
        let stated = request.param("_meta").and_then(|meta| Negotiated::stated(&meta));
        stated.unwrap_or_else(|| self.agreed.borrow().clone())
    }

    async fn initialize(&self, id: RequestId, request: Invocation) -> Reply {
        let capabilities = request.param("capabilities");
        let reply = self.server.forward(id, request).await;
        if let Ok(result) = &reply.body {
            self.agreed.replace(Negotiated::agreed(capabilities, result));
        }
        reply
    }

    async fn list_tools(&self, request: Invocation) -> Result<Reply, Reply> {
        if request.param::<Option<Body>>("cursor").flatten().is_some() {
            let cause = "toolgate lists all tools at once, so it knows no cursor";
            return Err(ErrorData::invalid_params(cause, None).into());
        }
        let terms = self.terms_of(&request);
        let tools = self.catalog.fetch(&self.server, &terms).await?;
        let (workspace, manifest) = (self.workspace.clone(), tools.manifest.clone());
        let listing = self.gate.off_thread(move |gate| gate.listing(&workspace, &manifest)).await;
        let listing = listing
            .map_err(|error| ErrorData::internal_error(format!("toolgate: {error:#}"), None))?;
        let enabled = listing.tools.iter().filter(|tool| tool.enabled);
        let enabled = enabled.map(|tool| tool.name.as_str()).collect();
        Ok(Reply::result(&tools.showing(&enabled, &terms)))
    }
}
