//! The way of one `tools/call`: reviewed, perhaps put to a person, then forwarded or refused.

use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rmcp::model::{ErrorData, RequestId};
use serde_json::{Value, json};
use tokio::time::timeout;
use toolgate_core::history::{Fingerprint, ToolResult, Worker};
use toolgate_core::{Code, Decision, Review, Stance};
use toolgate_local::{Call, Evidence, OnRecord, Request, record};
use toolgate_sandbox::printable;
use toolgate_store::approvals::Answer;

use crate::body::Body;
use crate::catalog::ToolList;
use crate::message::{Invocation, Reply};
use crate::params::{Input, Params};
use crate::progress::Reporter;
use crate::protocol::Terms;
use crate::question::{self, Occasion, TIME_TO_ANSWER};
use crate::relay::Relay;

/// The key of the gate's question in `inputRequests`.
const QUESTION: &str = "toolgate";
const INPUT_REQUIRED: &str = "input_required";

/// How far a call has come.
pub struct Standing {
    /// The latest review, which a person's yes is to.
    on_record: OnRecord,
    /// As it was for the first review. Calls that run meanwhile are not this call's past.
    evidence: Evidence,
    /// What the server has asked for, once the call has reached it.
    for_server: Input,
}

/// Whose question a stateless client has gone to answer.
pub enum Waiting {
    Gate(Standing),
    Server(Standing),
}

/// What a call needs next.
enum Next {
    Ask(Standing, Occasion),
    Forward(Standing),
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
    terms: Terms,
    params: Params,
    /// What the gate reviews of `params`.
    call: Call,
    fingerprint: Fingerprint,
    progress: Reporter<'a>,
}

pub async fn handle(relay: &Relay, id: RequestId, request: Invocation) -> Reply {
    let terms = relay.terms_of(&request);
    let (params, input, call) = match Params::read(request) {
        Ok(read) => read,
        Err(error) => return invalid(format!("toolgate cannot read this call: {error}")),
    };
    let fingerprint = Fingerprint::of(&[&call.tool_id, call.params.get()]);
    let progress = relay.progress.reporter(&relay.client, params.progress_token());
    let call = OpenCall { relay, id, terms, params, call, fingerprint, progress };
    call.run(input).await.unwrap_or_else(|stop| call.stopped(stop))
}

impl OpenCall<'_> {
    async fn run(&self, Input { request_state, input_responses }: Input) -> Result<Reply, Stop> {
        let mut next = match request_state {
            None => self.start().await?,
            Some(handle) => self.resume(&handle, input_responses).await?,
        };
        loop {
            match next {
                Next::Forward(standing) => return Ok(self.forward(standing).await),
                Next::Ask(standing, _) if standing.on_record.is_for_inbox => {
                    next = self.through_inbox(standing).await?;
                }
                Next::Ask(standing, _) if !self.terms.can_ask => {
                    let hint =
                        " This client cannot ask the user, so tell them what you wanted to do.";
                    return Err(standing.refused(hint));
                }
                Next::Ask(standing, occasion) => {
                    let (tool, arguments) = (&self.params.name, self.params.arguments.as_ref());
                    let asked = standing.on_record.clone();
                    let advice = self.relay.desk.off_thread(move |desk| Ok(desk.advice(&asked)));
                    let (review, advice) =
                        (&standing.on_record.review, advice.await.ok().flatten());
                    let form = question::form(tool, arguments, review, occasion, advice);
                    if self.terms.is_stateless() {
                        return Ok(Reply::result(&json!({
                            "resultType": INPUT_REQUIRED,
                            "inputRequests": { QUESTION: { "method": question::METHOD, "params": form } },
                            "requestState": self.wait_for(Waiting::Gate(standing)),
                        })));
                    }
                    next = self.answered(standing, self.ask(&form).await).await?;
                }
            }
        }
    }

    async fn start(&self) -> Result<Next, Stop> {
        self.relay.history.borrow_mut().see_time(Timestamp::now().as_second());
        let evidence =
            Evidence::from(self.relay.history.borrow().evidence_before(&self.fingerprint));
        let is_answer_heard = self.terms.can_ask || self.relay.desk.has_inbox();
        let evidence = if is_answer_heard { evidence } else { evidence.with_no_answer_to_come() };
        self.decide(evidence, Input::default()).await
    }

    async fn decide(&self, evidence: Evidence, for_server: Input) -> Result<Next, Stop> {
        let tools = self.tools().await?;
        let request = self.request(&tools, &evidence);
        let deciding = self.relay.desk.decide_async(request.clone());
        let on_record = self.progress.during("toolgate is deciding on this call", deciding).await;
        let on_record = self.recording_failure(on_record, request).await?;
        let decision = &on_record.review.decision;
        if Code::of(decision) == Some(Code::ToolUnknown) && !tools.has(&self.params.name) {
            return Err(Stop::Protocol(invalid(refusal(decision, ""))));
        }
        if let Some(notice) = &on_record.notice {
            eprintln!("toolgate: {}", printable(notice));
        }
        Standing { on_record, evidence, for_server }.next()
    }

    async fn through_inbox(&self, standing: Standing) -> Result<Next, Stop> {
        let request = self.request(&*self.tools().await?, &standing.evidence);
        let (same, asked) = (request.clone(), standing.on_record.clone());
        // This goes when the call is cancelled, so that no yes is used up for nobody.
        let end = Arc::new(Instant::now() + TIME_TO_ANSWER);
        let wanted = Arc::downgrade(&end);
        let time_left =
            move || wanted.upgrade().map_or(Duration::ZERO, |end| *end - Instant::now());
        let waiting =
            self.relay.desk.off_thread(move |desk| desk.through_inbox(&same, asked, time_left));
        let on_record =
            self.progress.during("toolgate is waiting for an answer in the inbox", waiting).await;
        let on_record = self.recording_failure(on_record, request).await?;
        if on_record.review.decision.is_approved() {
            self.relay.history.borrow_mut().see_yes(&on_record.review);
        }
        Standing { on_record, ..standing }.next()
    }

    async fn resume(&self, handle: &str, responses: Option<Value>) -> Result<Next, Stop> {
        let waiting =
            self.relay.rounds.borrow_mut().redeem(handle, &self.fingerprint, Instant::now());
        match waiting {
            Some(Waiting::Gate(standing)) => {
                let result = responses.as_ref().and_then(|all| all.get(QUESTION));
                self.answered(standing, result.and_then(question::answer_in)).await
            }
            Some(Waiting::Server(mut standing)) => {
                standing.for_server.input_responses = responses;
                // A component of 0.1.0 does not say which objections its judge has overruled.
                let Review { decision, objections, .. } = &standing.on_record.review;
                if Code::of(decision) == Some(Code::ModelApproved) && objections.is_empty() {
                    return self.decide(standing.evidence, standing.for_server).await;
                }
                self.review_again(standing).await
            }
            None => Err(Stop::Protocol(invalid(
                "toolgate: this `requestState` is unknown, used, expired or for another call. \
                 Make the call again without it."
                    .into(),
            ))),
        }
    }

    async fn ask(&self, form: &Value) -> Option<Answer> {
        let asking = self.relay.client.request(Invocation::new(question::METHOD, form));
        let asking = timeout(TIME_TO_ANSWER, asking);
        let reply = self.progress.during("toolgate is waiting for the user", asking).await.ok()?;
        question::answer_in(&reply.body.ok()?.read().ok()?)
    }

    async fn answered(&self, standing: Standing, answer: Option<Answer>) -> Result<Next, Stop> {
        let Some(answer) = answer else {
            return Err(standing.refused(" The user was asked and gave no answer."));
        };
        let id = standing.on_record.id.clone();
        let recorded = self.relay.desk.off_thread(move |_| record::answer(&id, answer)).await;
        recorded.map_err(Stop::GateFailed)?;
        match answer {
            Answer::No => Err(standing.refused(" The user was asked and said no.")),
            Answer::Yes => {
                let next = self.review_again(standing).await?;
                if let Next::Forward(Standing { on_record, .. }) = &next {
                    self.relay.history.borrow_mut().see_yes(&on_record.review);
                }
                Ok(next)
            }
        }
    }

    /// While a call waits, the policy, the tools and the links on disk can change.
    async fn review_again(&self, standing: Standing) -> Result<Next, Stop> {
        let request = self.request(&*self.tools().await?, &standing.evidence);
        let (again, shown) = (request.clone(), standing.on_record.review.clone());
        let objected = self.relay.desk.off_thread(move |desk| desk.after_yes(&again, &shown)).await;
        let Some(on_record) = self.recording_failure(objected, request).await? else {
            return Ok(Next::Forward(standing));
        };
        let standing = Standing { on_record, ..standing };
        match Stance::of(&standing.on_record.review.decision) {
            Stance::Ask => Ok(Next::Ask(standing, Occasion::NewObjection)),
            _ => Err(standing.refused(" This came up while the call was waiting.")),
        }
    }

    async fn forward(&self, mut standing: Standing) -> Reply {
        let request = self.params.to_request(std::mem::take(&mut standing.for_server));
        let mut reply = self.relay.server.forward(self.id.clone(), request).await;
        match &mut reply.body {
            // The retry is the same call: it is neither a repeat nor a new question for the person.
            Ok(result) if result.get::<String>("resultType").as_deref() == Some(INPUT_REQUIRED) => {
                standing.for_server.request_state = result.get("requestState");
                *result = result.with("requestState", &self.wait_for(Waiting::Server(standing)));
            }
            Ok(result) if result.get("isError") != Some(true) => {
                self.ran(result, ToolResult::succeeded(&self.params.name, "ran"));
            }
            Ok(output) | Err(output) => {
                self.ran(output, ToolResult::failed(&self.params.name, "ran and failed"));
            }
        }
        reply
    }

    fn ran(&self, output: &Body, result: ToolResult) {
        let (output, now) = (Fingerprint::of(&[output.text()]), Timestamp::now().as_second());
        let mut history = self.relay.history.borrow_mut();
        history.see_call(Worker::Main, self.fingerprint.clone());
        history.see_end(&self.fingerprint, output, result, now);
    }

    async fn tools(&self) -> Result<Rc<ToolList>, Stop> {
        let Relay { catalog, server, .. } = self.relay;
        catalog.for_call(&self.params.name, server, &self.terms).await.map_err(Stop::Protocol)
    }

    fn request(&self, tools: &ToolList, evidence: &Evidence) -> Arc<Request> {
        Arc::new(Request {
            id: None,
            call: self.call.clone(),
            workspace: self.relay.workspace.clone(),
            evidence: evidence.clone(),
            server_tools: Some(tools.manifest.clone()),
            can_ask: self.terms.can_ask,
        })
    }

    /// A call that the desk failed to review is refused, and that is a decision to record too.
    async fn recording_failure<T>(
        &self,
        done: anyhow::Result<T>,
        request: Arc<Request>,
    ) -> Result<T, Stop> {
        let error = match done {
            Ok(done) => return Ok(done),
            Err(error) => error,
        };
        let recording = self.relay.desk.off_thread(move |desk| {
            // This fails too if the store is the cause, which the refusal then names.
            desk.record_failure(&request, &error).ok();
            Ok(error)
        });
        let (Ok(error) | Err(error)) = recording.await;
        Err(Stop::GateFailed(error))
    }

    fn wait_for(&self, waiting: Waiting) -> String {
        self.relay.rounds.borrow_mut().open(self.fingerprint.clone(), waiting, Instant::now())
    }

    fn stopped(&self, stop: Stop) -> Reply {
        let text = match stop {
            Stop::Protocol(error) => return error,
            Stop::GateFailed(error) => {
                format!("toolgate refused this call ({}): {error:#}", Code::InternalError.as_str())
            }
            Stop::Refused(decision, hint) => {
                self.relay.history.borrow_mut().see_refusal(&self.params.name, &decision);
                refusal(&decision, hint)
            }
        };
        match self.params.task {
            // A client that asked for a task takes no other result.
            Some(_) if !self.terms.is_stateless() => invalid(text),
            _ => self.terms.tool_error(text),
        }
    }
}

impl Standing {
    fn next(self) -> Result<Next, Stop> {
        match Stance::of(&self.on_record.review.decision) {
            Stance::Approve => Ok(Next::Forward(self)),
            Stance::Ask => Ok(Next::Ask(self, Occasion::NewCall)),
            Stance::Deny => Err(self.refused("")),
        }
    }

    fn refused(self, hint: &'static str) -> Stop {
        Stop::Refused(self.on_record.review.decision.into(), hint)
    }
}

fn invalid(message: String) -> Reply {
    ErrorData::invalid_params(message, None).into()
}

fn refusal(decision: &Decision, hint: &str) -> String {
    format!("toolgate refused this call ({}): {}{hint}", decision.code, decision.reason)
}
