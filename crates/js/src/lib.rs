//! The core for JavaScript. This only converts values: `web/src` holds the package's API.

mod history;

use std::cell::RefCell;

use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use toolgate_core::{
    Decision, DecisionId, Known, ModelReply, Policy, Progress, Review, Source, Trust,
};
use wasm_bindgen::prelude::*;

type Converted = Result<JsValue, JsValue>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Date)]
    fn now() -> f64;
}

/// A loaded policy. What its methods throw is a fault; a refusal is a value.
#[wasm_bindgen]
pub struct Loaded(Policy);

#[wasm_bindgen]
impl Loaded {
    /// The policy, or the list of its errors.
    pub fn load(sources: JsValue) -> Converted {
        match Policy::load(&read_sources(sources)?) {
            Ok(policy) => Ok(Loaded(policy).into()),
            Err(problems) => plain(&problems),
        }
    }

    /// A review, or the prompt for the judge.
    pub fn begin(&self, request: &str, tighten_only: bool) -> Converted {
        self.advance(request, trust(tighten_only), None)
    }

    /// `text` is the model's reply or, after a `failure`, its cause.
    pub fn finish(
        &self,
        request: &str,
        tighten_only: bool,
        text: String,
        failure: Option<String>,
    ) -> Converted {
        let reply = match failure.as_deref() {
            None => ModelReply::Text(text),
            Some("invalid") => ModelReply::Invalid(text),
            Some(_) => ModelReply::Unavailable(text),
        };
        self.advance(request, trust(tighten_only), Some(reply))
    }

    fn advance(&self, request: &str, trust: Trust, reply: Option<ModelReply>) -> Converted {
        let known = Known { disk: None, reply, now: Some(seconds_now()) };
        match self.0.review(request, trust, &known, new_id()?) {
            Progress::Review(review) => plain(&review),
            Progress::Judge(prompt) => plain(&prompt),
            Progress::LookUp(_) => Err(JsError::new("the package sees no disk").into()),
        }
    }

    /// The prompt, or the decision for a request that has none.
    pub fn prompt(&self, request: &str) -> Converted {
        match self.0.prompt(request, new_id()?) {
            Ok(prompt) => plain(&prompt),
            Err(decision) => plain(&*decision),
        }
    }

    /// The listing, or a string that says what is wrong with the caller.
    pub fn tools(&self, caller: &str) -> Converted {
        self.0.tools(caller).map_or_else(|cause| Ok(cause.into()), |listing| plain(&listing))
    }

    /// One tool, or such a string.
    pub fn tool(&self, name: &str, caller: &str) -> Converted {
        self.0.listed_tool(name, caller).map_or_else(|cause| Ok(cause.into()), |tool| plain(&tool))
    }
}

#[wasm_bindgen]
pub fn check(sources: JsValue) -> Converted {
    plain(&Policy::check(&read_sources(sources)?))
}

/// Whether a yes to the review `shown` covers the review `now`. Both are JSON.
#[wasm_bindgen]
pub fn covers(shown: &str, now: &str) -> Result<bool, JsError> {
    Ok(serde_json::from_str::<Review>(shown)?.covers(&serde_json::from_str(now)?))
}

#[wasm_bindgen(js_name = invalidRequest)]
pub fn invalid_request(request: &str, cause: &str) -> Converted {
    plain(&Review::from(Decision::invalid_request(request.as_bytes(), cause, new_id()?)))
}

#[wasm_bindgen(js_name = internalError)]
pub fn internal_error(request: &str, cause: &str) -> Converted {
    plain(&Review::from(Decision::internal_error(request.as_bytes(), cause, new_id()?)))
}

fn seconds_now() -> i64 {
    (now() / 1000.0) as i64
}

fn plain(value: &impl Serialize) -> Converted {
    Ok(value.serialize(&Serializer::json_compatible())?)
}

fn read_sources(sources: JsValue) -> Result<Vec<Source>, JsValue> {
    Ok(serde_wasm_bindgen::from_value(sources)?)
}

fn trust(tighten_only: bool) -> Trust {
    if tighten_only { Trust::TightenOnly } else { Trust::Full }
}

/// Asking the platform for random bytes costs as much as a decision, so ids are drawn in batches.
fn new_id() -> Result<DecisionId, JsError> {
    thread_local!(static UNUSED: RefCell<Vec<DecisionId>> = RefCell::default());
    UNUSED.with_borrow_mut(|unused| {
        if let Some(id) = unused.pop() {
            return Ok(id);
        }
        let mut batch = [DecisionId::default(); 128];
        getrandom::fill(batch.as_flattened_mut())
            .map_err(|_| JsError::new("the platform gave no random bytes"))?;
        let [id, rest @ ..] = batch;
        unused.extend(rest);
        Ok(id)
    })
}
