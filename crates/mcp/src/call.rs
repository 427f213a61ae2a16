//! The way of one `tools/call`: a loop that carries out what the gate says, until it is forwarded or refused.

use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use rmcp::model::{ErrorData, RequestId};
use serde_json::{Value, json};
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
use crate::question::{self, Occasion, TIME_TO_ANSWER};
use crate::relay::Relay;

/// The key of the gate's question in `inputRequests`.
const QUESTION: &str = "toolgate";
const INPUT_REQUIRED: &str = "input_required";
const CANNOT_ASK: &str = " This client cannot ask the user, so tell them what you wanted to do.";
const CAME_UP: &str = " This came up while the call was waiting.";

/// A call whose stateless client has gone to answer a question: the gate's, or else the server's.
pub struct Waiting {
    key: String,
    last: OnRecord,
    for_server: Input,
}

/// Why a call has no result from the server.
enum Stop {
    /// With what the agent should know besides the decision's reason.
    Refused(Box<Decision>, &'static str),
    GateFailed(anyhow::Error),
    Protocol(Reply),
}

struct OpenCall<'a> {
    relay: &'a Relay,
    id: RequestId,
    terms: Negotiated,
    params: Params,
    /// What the gate reviews of `params`.
    call: Call,
    fingerprint: Fingerprint,
    /// The gate's name for the call, which outlasts a stateless client's retries.
    key: String,
    /// What the server has asked for, once the call has reached it.
    for_server: Input,
    /// What to tell the agent if the call is refused after a wait. It is empty until there has been one.
    after_wait: &'static str,
    progress: Reporter<'a>,
}

pub async fn handle(relay: &Relay, id: RequestId, request: Invocation) -> Reply {
    let terms = relay.terms_of(&request);
    let (params, input, call) = match Params::read(request) {
        Ok(read) => read,
        Err(error) => return invalid(format!("toolgate cannot read this call: {error}")),
    };
    let mut call = OpenCall {
        fingerprint: Fingerprint::of(&[&call.tool_id, call.params.get()]),
        progress: relay.progress.reporter(&relay.client, params.progress_token()),
        key: random_name(),
        for_server: Input::default(),
        after_wait: "",
        relay,
        id,
        terms,
        params,
        call,
    };
    call.run(input).await.unwrap_or_else(|stop| call.stopped(stop))
}

impl OpenCall<'_> {
    async fn run(
        &mut self,
        Input { request_state, input_responses }: Input,
    ) -> Result<Reply, Stop> {
        let mut last = match request_state {
            None => self.step(Event::Call(Called::default()), None).await?,
            Some(handle) => self.resume(&handle, input_responses).await?,
        };
        loop {
            last = match &last.action {
                Action::Run(_) => return Ok(self.forward(last).await),
                Action::Refuse(review) => return Err(self.refused(review).await?),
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
                _ => return Err(Stop::GateFailed(anyhow!("it asks for what a proxy cannot do"))),
            };
        }
    }

    async fn step(&self, event: Event, last: Option<OnRecord>) -> Result<OnRecord, Stop> {
        let stepping =
            self.with_gate(move |gate, request| gate.step(request, event, last.as_ref()));
        let next = self.progress.during("toolgate is deciding on this call", stepping).await?;
        next.notice.iter().for_each(|notice| eprintln!("toolgate: {}", printable(notice)));
        Ok(next)
    }

    async fn ask_inbox(&self, asked: OnRecord) -> Result<OnRecord, Stop> {
        // This goes when the call is cancelled, so that no yes is used up for nobody.
        let end = Arc::new(Instant::now() + TIME_TO_ANSWER);
        let wanted = Arc::downgrade(&end);
        let time_left =
            move || wanted.upgrade().map_or(Duration::ZERO, |end| *end - Instant::now());
        let waiting =
            self.with_gate(move |gate, request| gate.ask_inbox(request, &asked, time_left));
        self.progress.during("toolgate is waiting for an answer in the inbox", waiting).await
    }

    async fn resume(&mut self, handle: &str, responses: Option<Value>) -> Result<OnRecord, Stop> {
        let waiting =
            self.relay.rounds.borrow_mut().redeem(handle, &self.fingerprint, Instant::now());
        let Some(Waiting { key, last, for_server }) = waiting else {
            return Err(Stop::Protocol(invalid(
                "toolgate: this `requestState` is unknown, used, expired or for another call. \
                 Make the call again without it."
                    .into(),
            )));
        };
        (self.key, self.for_server, self.after_wait) = (key, for_server, CAME_UP);
        if let Action::AskPerson(_) = last.action {
            let result = responses.as_ref().and_then(|all| all.get(QUESTION));
            return self.answered(last, result.and_then(question::answer_in)).await;
        }
        self.for_server.input_responses = responses;
        self.step(Event::Resume, Some(last)).await
    }

    fn form(&self, review: &Review, asked: &OnRecord) -> Value {
        let occasion =
            if self.after_wait.is_empty() { Occasion::NewCall } else { Occasion::NewObjection };
        let (tool, arguments) = (&self.params.name, self.params.arguments.as_ref());
        question::form(tool, arguments, review, occasion, asked.advice.clone())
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
    ) -> Result<OnRecord, Stop> {
        if let Some(answer) = answer {
            let id = asked.id.clone();
            let recorded = self.relay.gate.off_thread(move |_| record::answer(&id, answer)).await;
            recorded.map_err(Stop::GateFailed)?;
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
        let (tool_id, output) =
            (self.params.name.clone(), Fingerprint::of(&[output.text()]).into());
        let ran = Event::Ran(Ran { tool_id, success, output, ..Ran::default() });
        let request = self.request(None);
        // The call has run, so its result goes out even if the gate fails to note it.
        self.relay.gate.off_thread(move |gate| gate.report(&request, ran)).await.ok();
        reply
    }

    async fn refused(&self, Review { decision, unasked, .. }: &Review) -> Result<Stop, Stop> {
        let is_unknown = Code::of(decision) == Some(Code::ToolUnknown);
        if is_unknown && self.after_wait.is_empty() && !self.tools().await?.has(&self.params.name) {
            return Ok(Stop::Protocol(invalid(refusal(decision, ""))));
        }
        let hint = if unasked.is_some() { CANNOT_ASK } else { self.after_wait };
        Ok(Stop::Refused(decision.clone().into(), hint))
    }

    async fn tools(&self) -> Result<Rc<ToolList>, Stop> {
        let Relay { catalog, server, .. } = self.relay;
        catalog.for_call(&self.params.name, server, &self.terms).await.map_err(Stop::Protocol)
    }

    fn request(&self, server_tools: Option<Arc<str>>) -> Request {
        let Relay { workspace, conversation, .. } = self.relay;
        let call = Call { server: Some(self.relay.server_name.clone()), ..self.call.clone() };
        let mut request = Request::new(call, workspace.clone(), conversation.clone());
        request.host.asks = if self.terms.can_ask { Asks::Person } else { Asks::Nobody };
        Request { key: self.key.clone(), server_tools, ..request }
    }

    /// Works with the request as it stands now. If that fails the call is refused, which is recorded too.
    async fn with_gate(
        &self,
        work: impl FnOnce(&LocalGate, &Request) -> anyhow::Result<OnRecord> + Send + 'static,
    ) -> Result<OnRecord, Stop> {
        let request = self.request(Some(self.tools().await?.manifest.clone()));
        let working = self.relay.gate.off_thread(move |gate| {
            // This fails too if the store is the cause, which the refusal then names.
            work(gate, &request).inspect_err(|error| {
                gate.record_failure(&request, error).ok();
                gate.report(&request, Event::Failure(error.to_string())).ok();
            })
        });
        working.await.map_err(Stop::GateFailed)
    }

    fn wait(&mut self, last: OnRecord) -> String {
        let (key, for_server) = (self.key.clone(), std::mem::take(&mut self.for_server));
        let waiting = Waiting { key, last, for_server };
        self.relay.rounds.borrow_mut().open(self.fingerprint.clone(), waiting, Instant::now())
    }

    fn stopped(&self, stop: Stop) -> Reply {
        let text = match stop {
            Stop::Protocol(error) => return error,
            Stop::GateFailed(error) => {
                format!("toolgate refused this call ({}): {error:#}", Code::InternalError.as_str())
            }
            Stop::Refused(decision, hint) => refusal(&decision, hint),
        };
        match self.params.task {
            // A client that asked for a task takes no other result.
            Some(_) if !self.terms.is_stateless() => invalid(text),
            _ => self.terms.tool_error(text),
        }
    }
}

fn invalid(message: String) -> Reply {
    ErrorData::invalid_params(message, None).into()
}

fn refusal(decision: &Decision, hint: &str) -> String {
    format!("toolgate refused this call ({}): {}{hint}", decision.code, decision.reason)
}
