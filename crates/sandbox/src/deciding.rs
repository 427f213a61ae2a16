//! From a request, through the rules and the judge, to a review.
//!
//! Code that can wait on its thread calls [`review`]. Async code calls [`begin`], asks the judge
//! itself, and calls [`finish`], so it holds neither a gate nor a thread while the judge thinks.

use toolgate_core::{ModelError, Prompt, Review};

use crate::{Gate, Step};

/// The text of the judge's reply, or why there is none.
pub type ModelReply = Result<String, ModelError>;

/// A review, with what its record keeps of the judge.
pub struct Reviewed {
    pub review: Review,
    pub model_reply: Option<String>,
}

/// How far the rules got with a request.
pub enum Begun {
    Settled(Box<Reviewed>),
    /// The judge must be shown this.
    Open(Prompt),
}

impl From<Review> for Reviewed {
    fn from(review: Review) -> Self {
        Reviewed { review, model_reply: None }
    }
}

/// Reviews a request. `judge` is called only if the rules leave the call open.
pub fn review(gate: &Gate, request: &str, judge: impl FnOnce(&Prompt) -> ModelReply) -> Reviewed {
    match begin(gate, request) {
        Begun::Settled(reviewed) => *reviewed,
        Begun::Open(prompt) => finish(gate, request, &prompt, judge(&prompt)),
    }
}

pub fn begin(gate: &Gate, request: &str) -> Begun {
    match gate.review(request) {
        Step::Decided(review) => Begun::Settled(Box::new(review.into())),
        Step::Judge(pending) => Begun::Open(pending.prompt().clone()),
    }
}

/// The policy or the disk may have changed while the judge thought. So the rules run again, and the
/// reply counts only if they would still show the judge the same prompt.
pub fn finish(gate: &Gate, request: &str, shown: &Prompt, reply: ModelReply) -> Reviewed {
    let model_reply = reply.as_ref().ok().cloned();
    let review = match gate.review(request) {
        Step::Decided(review) => review,
        Step::Judge(pending) if pending.prompt().chatml == shown.chatml => {
            pending.finish_review(reply)
        }
        Step::Judge(pending) => {
            pending.finish_review(no_judge("the policy changed while it was thinking"))
        }
    };
    Reviewed { review, model_reply }
}

/// Reviews a request without the judge, so a call that the rules leave open needs a person.
pub fn by_rules(gate: &Gate, request: &str) -> Review {
    match gate.review(request) {
        Step::Decided(review) => review,
        Step::Judge(pending) => pending.finish_review(Err(ModelError::absent())),
    }
}

pub fn no_judge(why: &str) -> ModelReply {
    Err(ModelError::Unavailable(why.into()))
}
