//! The way of one `tools/call` or `resources/read`: a loop that carries out what the gate says, until it is forwarded or refused.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use rmcp::model::{ErrorData, RequestId};
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::time::timeout;
use toolgate_core::{Code, Decision, Review};
use toolgate_local::{Call, LocalGate, OnRecord, Request, record};
use toolgate_sandbox::printable;
use toolgate_session::{self as session, Action, Asks, Called, Event, Fingerprint, Ran};
use toolgate_store::approvals::Answer;

use crate::catalog::ToolList;
use crate::message::{Invocation, Reply};
use crate::params::{Input, Params};
use crate::peer::random_name;
use crate::progress::Reporter;
use crate::protocol::Negotiated;
use crate::question::{self, TIME_TO_ANSWER};
use crate::relay::Relay;

/// The key of the gate's question in `inputRequests`.
const QUESTION: &str = "toolgate";
const INPUT_REQUIRED: &str = "input_required";
const CANNOT_ASK: &str = " This client cannot ask the user, so tell them what you wanted to do.";
const CAME_UP: &str = " This came up while the call was waiting.";

/// A call whose stateless client has gone to answer a question: the gate's, or else the server's.
pub struct Waiting {
    ticket: Arc<Ticket>,
    last: OnRecord,
    for_server: Input,
}

/// The gate's name for a call, which outlasts a stateless client's retries. A step that is under way
/// holds it too, so when it is dropped, nothing more can happen to the call.
struct Ticket {
    gate: Arc<LocalGate>,
    request: Request,
    /// The gate knows that the call has ended.
    is_over: AtomicBool,
}

/// A call that is cancelled, or whose client never comes back, would otherwise stay in the state.
impl Drop for Ticket {
    fn drop(&mut self) {
        if let (false, Ok(runtime)) = (*self.is_over.get_mut(), Handle::try_current()) {
            let (gate, request) = (self.gate.clone(), self.request.clone());
            runtime
                .spawn_blocking(move || gate.report(&request, Event::Failure("given up".into())));
        }
    }
}

struct OpenCall<'a> {
    relay: &'a Relay,
    id: RequestId,
    terms: Negotiated,
    params: Params,
    fingerprint: Fingerprint,
    ticket: Arc<Ticket>,
    /// What the server has asked for, once the call has reached it.
    for_server: Input,
    /// What to tell the agent if the call is refused after a wait. It is empty until there has been one.
    after_wait: &'static str,
    progress: Reporter<'a>,
}

pub async fn handle(relay: &Relay, id: RequestId, request: Invocation) -> Reply {
    let (terms, method) = (relay.terms_of(&request), request.method.clone());
    let (params, input, call) = match Params::read(request) {
        Ok(read) => read,
        Err(error) => return invalid(format!("toolgate cannot read this call: {error}")),
    };
    let fingerprint = Fingerprint::of(&[&method, &call.tool_id, call.params.get()]);
    let call = Call { server: Some(relay.server_name.clone()), ..call };
    let mut request = Request::new(call, relay.workspace.clone(), relay.conversation.clone());
    request.key = random_name();
    let mut call = OpenCall {
        ticket: Arc::new(Ticket { gate: relay.gate.clone(), request, is_over: false.into() }),
        progress: relay.progress.reporter(&relay.client, params.progress_token()),
        for_server: Input::default(),
        after_wait: "",
        relay,
        id,
        terms,
        params,
        fingerprint,
    };
    call.run(input).await.unwrap_or_else(|refusal| refusal)
}

/// Each error is the reply for a call that gets no result from the server.
impl OpenCall<'_> {
    async fn run(
        &mut self,
        Input { request_state, input_responses }: Input,
    ) -> Result<Reply, Reply> {
        let mut last = match request_state {
            None => self.step(Event::Call(Called::default()), None).await?,
            Some(handle) => self.resume(&handle, input_responses).await?,
        };
        loop {
            last = match &last.action {
                Action::Run(_) => return Ok(self.forward(last).await),
                Action::Refuse(review) => return self.refused(review).await,
                Action::AskJudge(prompt) => {
                    let asking = last.judge.ask_async(prompt.clone());
                    let reply = self.progress.during("toolgate is deciding on this call", asking);
                    self.step(Event::Verdict(reply.await), None).await?
                }
                Action::AskInbox(_) => self.ask_inbox(last).await?,
                Action::AskPerson(review) => {
                    let form = self.form(review, &last);
                    if self.terms.is_stateless() {
                        return Ok(Reply::result(&json!({
                            "resultType": INPUT_REQUIRED,
                            "inputRequests": { QUESTION: { "method": question::METHOD, "params": form } },
                            "requestState": self.wait(last),
                        })));
                    }
                    let answer = self.ask(&form).await;
                    self.answered(last, answer).await?
                }
                _ => return Err(self.failed(anyhow!("it asks for what a proxy cannot do"))),
            };
        }
    }

    async fn step(&self, event: Event, last: Option<OnRecord>) -> Result<OnRecord, Reply> {
        let stepping =
            self.with_gate(move |gate, request| gate.step(request, event, last.as_ref()));
        let next = self.progress.during("toolgate is deciding on this call", stepping).await?;
        next.notice.iter().for_each(|notice| eprintln!("toolgate: {}", printable(notice)));
        Ok(next)
    }

    async fn ask_inbox(&self, asked: OnRecord) -> Result<OnRecord, Reply> {
        // This goes when the call is cancelled, so that no yes is used up for nobody.
        let end = Arc::new(Instant::now() + TIME_TO_ANSWER);
        let wanted = Arc::downgrade(&end);
        let time_left =
            move || wanted.upgrade().map_or(Duration::ZERO, |end| *end - Instant::now());
        let waiting =
            self.with_gate(move |gate, request| gate.ask_inbox(request, &asked, time_left));
        self.progress.during("toolgate is waiting for an answer in the inbox", waiting).await
    }

    async fn resume(&mut self, handle: &str, responses: Option<Value>) -> Result<OnRecord, Reply> {
        let waiting =
            self.relay.rounds.borrow_mut().redeem(handle, &self.fingerprint, Instant::now());
        let Some(Waiting { ticket, last, for_server }) = waiting else {
            return Err(invalid(
                "toolgate: this `requestState` is unknown, used, expired or for another call. \
                 Make the call again without it."
                    .into(),
            ));
        };
        (self.ticket, self.for_server, self.after_wait) = (ticket, for_server, CAME_UP);
        if let Action::AskPerson(_) = last.action {
            let result = responses.as_ref().and_then(|all| all.get(QUESTION));
            return self.answered(last, result.and_then(question::answer_in)).await;
        }
        self.for_server.input_responses = responses;
        self.step(Event::Resume, Some(last)).await
    }

    fn form(&self, review: &Review, asked: &OnRecord) -> Value {
        let (tool, arguments) = (&self.params.name, &self.params.arguments);
        question::form(tool, arguments, review, !self.after_wait.is_empty(), asked.advice.clone())
    }

    async fn ask(&self, form: &Value) -> Option<Answer> {
        let asking = self.relay.client.request(Invocation::new(question::METHOD, form));
        let asking = timeout(TIME_TO_ANSWER, asking);
        let reply = self.progress.during("toolgate is waiting for the user", asking).await.ok()?;
        question::answer_in(&reply.body.ok()?.read().ok()?)
    }

    async fn answered(
        &mut self,
        asked: OnRecord,
        answer: Option<Answer>,
    ) -> Result<OnRecord, Reply> {
        if let Some(answer) = answer {
            let id = asked.id.clone();
            let recorded = self.relay.gate.off_thread(move |_| record::answer(&id, answer)).await;
            recorded.map_err(|error| self.failed(error))?;
        }
        let says;
        (says, self.after_wait) = match answer {
            Some(Answer::Yes) => (session::Answer::Yes, CAME_UP),
            Some(Answer::No) => (session::Answer::No, " The user was asked and said no."),
            None => (session::Answer::Nothing, " The user was asked and gave no answer."),
        };
        self.step(says.into(), Some(asked)).await
    }

    async fn forward(&mut self, last: OnRecord) -> Reply {
        let request = self.params.to_request(std::mem::take(&mut self.for_server));
        let mut reply = self.relay.server.forward(self.id.clone(), request).await;
        let (success, output) = match &mut reply.body {
            // The retry is the same call: it is neither a repeat nor a new question for the person.
            Ok(result) if result.get::<String>("resultType").as_deref() == Some(INPUT_REQUIRED) => {
                self.for_server.request_state = result.get("requestState");
                *result = result.with("requestState", &self.wait(last));
                return reply;
            }
            Ok(result) => (Some(result.get("isError") != Some(true)), result),
            Err(error) => (Some(false), error),
        };
        let output = Fingerprint::of(&[output.text()]).into();
        let (ran, request) =
            (Event::Ran(Ran { success, output, ..Ran::default() }), self.request());
        self.ticket.is_over.store(true, Ordering::Relaxed);
        // The call has run, so its result goes out even if the gate fails to note it.
        self.relay.gate.off_thread(move |gate| gate.report(&request, ran)).await.ok();
        reply
    }

    async fn refused(&self, Review { decision, unasked, .. }: &Review) -> Result<Reply, Reply> {
        self.ticket.is_over.store(true, Ordering::Relaxed);
        let is_unknown = Code::of(decision) == Some(Code::ToolUnknown);
        if is_unknown && self.after_wait.is_empty() && !self.tools().await?.has(&self.params.name) {
            return Ok(invalid(refusal(decision, "")));
        }
        let hint = if unasked.is_some() { CANNOT_ASK } else { self.after_wait };
        Ok(self.refusing(refusal(decision, hint)))
    }

    async fn tools(&self) -> Result<Rc<ToolList>, Reply> {
        if self.params.reads_resource() {
            return Ok(ToolList::for_resources().into());
        }
        let Relay { catalog, server, .. } = self.relay;
        catalog.for_call(&self.params.name, server, &self.terms).await
    }

    fn request(&self) -> Request {
        let mut request = self.ticket.request.clone();
        request.host.asks = if self.terms.can_ask { Asks::Person } else { Asks::Nobody };
        request
    }

    /// Works with the request as it stands now. If that fails the call is refused, which is recorded too.
    async fn with_gate(
        &self,
        work: impl FnOnce(&LocalGate, &Request) -> anyhow::Result<OnRecord> + Send + 'static,
    ) -> Result<OnRecord, Reply> {
        let server_tools = Some(self.tools().await?.manifest.clone());
        let (request, ticket) = (Request { server_tools, ..self.request() }, self.ticket.clone());
        let working = self.relay.gate.off_thread(move |gate| {
            let _until_done = ticket;
            // This fails too if the store is the cause, which the refusal then names.
            work(gate, &request).inspect_err(|error| drop(gate.record_failure(&request, error)))
        });
        working.await.map_err(|error| self.failed(error))
    }

    fn wait(&mut self, last: OnRecord) -> String {
        let (ticket, for_server) = (self.ticket.clone(), std::mem::take(&mut self.for_server));
        let waiting = Waiting { ticket, last, for_server };
        self.relay.rounds.borrow_mut().open(self.fingerprint.clone(), waiting, Instant::now())
    }

    fn failed(&self, error: anyhow::Error) -> Reply {
        let code = Code::InternalError.as_str();
        self.refusing(format!("toolgate refused this call ({code}): {error:#}"))
    }

    fn refusing(&self, text: String) -> Reply {
        // Neither a resource nor a task has a result that could say so.
        let is_task = self.params.wants_task() && !self.terms.is_stateless();
        if is_task || self.params.reads_resource() {
            invalid(text)
        } else {
            self.terms.tool_error(text)
        }
    }
}

fn invalid(message: String) -> Reply {
    ErrorData::invalid_params(message, None).into()
}

fn refusal(decision: &Decision, hint: &str) -> String {
    format!("toolgate refused this call ({}): {}{hint}", decision.code, decision.reason)
}
