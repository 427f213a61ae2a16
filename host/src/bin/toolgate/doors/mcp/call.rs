//! The way of one `tools/call`: judged, perhaps put to a person, then forwarded or refused.

use std::rc::Rc;
use std::time::Instant;

use rmcp::model::{CustomRequest, ErrorData, Extensions, JsonObject, RequestId};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolgate::Decision;

use super::catalog::ToolList;
use super::evidence::{Fingerprint, fingerprint};
use super::guard::Judged;
use super::protocol::Terms;
use super::question::{self, Answer, TIME_TO_ANSWER};
use super::relay::Relay;
use super::wire::Reply;

/// The key of the gate's question in `inputRequests`.
const QUESTION: &str = "toolgate";

/// Only these go on to the server, which might read another key, such as `Arguments`, in their place.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<JsonObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_responses: Option<Value>,
}

/// Whose question a stateless client has gone to answer.
pub enum Waiting {
    Gate(Judged),
    Server { judged: Judged, request_state: Option<String> },
}

struct Call<'a> {
    relay: &'a Relay,
    id: RequestId,
    terms: Terms,
    params: Params,
    /// Holds the request's `_meta`.
    extensions: Extensions,
    /// The request's `tool_call` block.
    tool_call: Value,
    fingerprint: Fingerprint,
}

pub async fn handle(relay: &Relay, id: RequestId, request: CustomRequest) -> Reply {
    let terms = relay.terms_of(&request);
    let mut params: Params =
        serde_json::from_value(request.params.unwrap_or_default()).map_err(|error| {
            ErrorData::invalid_params(format!("toolgate cannot read this call: {error}"), None)
        })?;
    let (handle, responses) = (params.request_state.take(), params.input_responses.take());
    let tool_call =
        json!({ "tool_id": params.name, "params": params.arguments.clone().unwrap_or_default() });
    let fingerprint = fingerprint(&tool_call);
    let call =
        Call { relay, id, terms, params, extensions: request.extensions, tool_call, fingerprint };
    let outcome = match handle {
        None => call.start().await,
        Some(handle) => call.resume(&handle, responses).await,
    };
    outcome.or_else(|stop| call.stopped(stop))
}

/// Why a call has no result from the server.
enum Stop {
    /// With what the agent should know besides the decision's reason.
    Refused(Box<Decision>, &'static str),
    GateFailed(anyhow::Error),
    Protocol(ErrorData),
}

impl Call<'_> {
    async fn start(&self) -> Result<Value, Stop> {
        let Relay { guard, client, evidence, .. } = self.relay;
        let tools = self.tools().await?;
        let evidence = evidence.borrow_mut().before(self.fingerprint, Instant::now());
        let judged = guard
            .judge(&tools.manifest, &self.tool_call, evidence)
            .await
            .map_err(Stop::GateFailed)?;
        let decision = &judged.decision;
        if decision.is_approved() {
            return self.forward(judged, None, None).await;
        }
        if decision.code == "tool_unknown" && !tools.has(&self.params.name) {
            return Err(Stop::Protocol(ErrorData::invalid_params(refusal(decision, ""), None)));
        }
        if !decision.needs_human {
            return Err(Stop::Refused(judged.decision.into(), ""));
        }
        if !self.terms.can_ask {
            let hint = " This client cannot ask the user, so tell them what you wanted to do.";
            return Err(Stop::Refused(judged.decision.into(), hint));
        }
        let question = question::about(&self.params.name, &self.tool_call["params"], decision);
        if self.terms.is_stateless() {
            let handle = self.wait_for(Waiting::Gate(judged));
            let requests = json!({ QUESTION: question });
            return Ok(
                json!({ "resultType": "input_required", "inputRequests": requests, "requestState": handle }),
            );
        }
        let reply = tokio::time::timeout(TIME_TO_ANSWER, client.request(question)).await;
        self.answered(judged, reply.ok().and_then(Result::ok).as_ref()).await
    }

    async fn resume(&self, handle: &str, responses: Option<Value>) -> Result<Value, Stop> {
        let waiting =
            self.relay.rounds.borrow_mut().redeem(handle, self.fingerprint, Instant::now());
        match waiting {
            Some(Waiting::Gate(judged)) => {
                self.answered(judged, responses.as_ref().and_then(|all| all.get(QUESTION))).await
            }
            Some(Waiting::Server { judged, request_state }) => {
                self.check_again(&judged).await?;
                self.forward(judged, request_state, responses).await
            }
            None => {
                let cause = "toolgate: this `requestState` is unknown, used, expired or for another call. \
                             Make the call again without it.";
                Err(Stop::Protocol(ErrorData::invalid_params(cause, None)))
            }
        }
    }

    async fn answered(&self, judged: Judged, result: Option<&Value>) -> Result<Value, Stop> {
        let answer = result.map_or(Answer::None, Answer::read);
        if answer == Answer::None {
            return Err(Stop::Refused(
                judged.decision.into(),
                " The user was asked and gave no answer.",
            ));
        }
        self.relay
            .guard
            .record_answer(&judged, answer == Answer::Yes)
            .await
            .map_err(Stop::GateFailed)?;
        if answer == Answer::No {
            return Err(Stop::Refused(judged.decision.into(), " The user was asked and said no."));
        }
        self.check_again(&judged).await?;
        self.relay.evidence.borrow_mut().start_afresh();
        self.forward(judged, None, None).await
    }

    /// While a person thinks, the policy, the tools and the links on disk can change.
    async fn check_again(&self, judged: &Judged) -> Result<(), Stop> {
        let tools = self.tools().await?;
        match self.relay.guard.new_objection(&tools.manifest, &self.tool_call, judged).await {
            Ok(None) => Ok(()),
            Ok(Some(decision)) => {
                Err(Stop::Refused(decision.into(), " This came up while the call was waiting."))
            }
            Err(error) => Err(Stop::GateFailed(error)),
        }
    }

    async fn forward(
        &self,
        judged: Judged,
        state: Option<String>,
        responses: Option<Value>,
    ) -> Result<Value, Stop> {
        let mut params = json!(self.params);
        if let Some(state) = state {
            params["requestState"] = state.into();
        }
        if let Some(responses) = responses {
            params["inputResponses"] = responses;
        }
        let mut request = CustomRequest::new("tools/call", Some(params));
        request.extensions = self.extensions.clone();
        let ran = |result: &Value, success| {
            self.relay.evidence.borrow_mut().ran(
                &self.params.name,
                self.fingerprint,
                result,
                success,
                Instant::now(),
            );
        };
        let reply = self.relay.server.request_as(self.id.clone(), request).await;
        let mut result =
            reply.inspect_err(|error| ran(&json!(error), false)).map_err(Stop::Protocol)?;
        if result["resultType"] == "input_required" {
            // The retry is the same call: it is neither a repeat nor a new question for the person.
            let request_state = result["requestState"].as_str().map(String::from);
            result["requestState"] =
                self.wait_for(Waiting::Server { judged, request_state }).into();
        } else {
            ran(&result, result["isError"] != true);
        }
        Ok(result)
    }

    async fn tools(&self) -> Result<Rc<ToolList>, Stop> {
        self.relay
            .catalog
            .for_call(&self.params.name, &self.relay.server, &self.terms)
            .await
            .map_err(Stop::Protocol)
    }

    fn wait_for(&self, waiting: Waiting) -> String {
        self.relay.rounds.borrow_mut().open(self.fingerprint, waiting, Instant::now())
    }

    fn stopped(&self, stop: Stop) -> Reply {
        let text = match stop {
            Stop::Protocol(error) => return Err(error),
            Stop::GateFailed(error) => {
                format!("toolgate refused this call (internal_error): {error:#}")
            }
            Stop::Refused(decision, hint) => {
                self.relay.evidence.borrow_mut().refused(&self.params.name, &decision.code);
                refusal(&decision, hint)
            }
        };
        match self.params.task {
            // A client that asked for a task takes no other result.
            Some(_) if !self.terms.is_stateless() => Err(ErrorData::invalid_params(text, None)),
            _ => Ok(self.terms.tool_error(text)),
        }
    }
}

fn refusal(decision: &Decision, hint: &str) -> String {
    format!("toolgate refused this call ({}): {}{hint}", decision.code, decision.reason)
}
