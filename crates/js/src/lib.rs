//! The core for JavaScript. This only converts values: `web/src` holds the package's API.

use std::cell::RefCell;

use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use toolgate_core::{Decision, DecisionId, Policy, Review, Source, without_lone_surrogates};
use toolgate_session::Next;
use wasm_bindgen::prelude::*;

type Converted = Result<JsValue, JsValue>;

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

    /// The `step` of `wit/session/session.wit`, as `[state, action, request]`, or a string that says
    /// what is wrong with the state or the input.
    pub fn step(&self, state: &str, input: &str, request: String) -> Converted {
        let id = new_id()?;
        let input = serde_json::from_str(&without_lone_surrogates(input));
        let input = input.map_err(|error| error.to_string());
        match input.and_then(|input| toolgate_session::step(&self.0, state, input, request, id)) {
            Ok(Next::Done(done)) => plain(&(done.state, done.action, done.request)),
            Ok(Next::LookUp(_)) => Ok("the package sees no disk".into()),
            Err(cause) => Ok(cause.into()),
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

/// The reading, or a string that says what is wrong with the note.
#[wasm_bindgen(js_name = readNote)]
pub fn read_note(note: &str, language: &str) -> Converted {
    toolgate_core::read_note(note, language)
        .map_or_else(|cause| Ok(cause.into()), |reading| plain(&reading))
}

#[wasm_bindgen(js_name = invalidRequest)]
pub fn invalid_request(cause: &str) -> Converted {
    plain(&Review::from(Decision::invalid_request(&[], cause, new_id()?)))
}

#[wasm_bindgen(js_name = internalError)]
pub fn internal_error(cause: &str) -> Converted {
    plain(&Review::from(Decision::internal_error(&[], cause, new_id()?)))
}

/// This is faster than JSON text for the other side to parse.
fn plain(value: &impl Serialize) -> Converted {
    Ok(value.serialize(&Serializer::json_compatible())?)
}

fn read_sources(sources: JsValue) -> Result<Vec<Source>, JsValue> {
    Ok(serde_wasm_bindgen::from_value(sources)?)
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
