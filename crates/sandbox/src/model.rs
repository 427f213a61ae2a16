//! The judge, as the host supplies it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use toolgate_core::{ModelError, Prompt};

/// A judge that blocks until it has a reply. Any closure of this shape is one.
pub trait Model: Send + Sync + 'static {
    /// The text of the reply, without any separate reasoning field.
    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError>;
}

impl<F> Model for F
where
    F: Fn(&Prompt) -> Result<String, ModelError> + Send + Sync + 'static,
{
    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError> {
        self(prompt)
    }
}

/// A model that panics is one that is down.
pub(crate) fn complete_unwinding(model: &dyn Model, prompt: &Prompt) -> Result<String, ModelError> {
    let reply = catch_unwind(AssertUnwindSafe(|| model.complete(prompt)));
    reply.unwrap_or_else(|_| Err(ModelError::Unavailable("the model function panicked".into())))
}

/// A judge for async code. Any closure from a [`Prompt`] to such a future is one.
pub trait AsyncModel: Sync {
    /// The text of the reply, without any separate reasoning field.
    fn complete_async(
        &self,
        prompt: &Prompt,
    ) -> impl Future<Output = Result<String, ModelError>> + Send;
}

impl<F, Reply> AsyncModel for F
where
    F: Fn(Prompt) -> Reply + Sync,
    Reply: Future<Output = Result<String, ModelError>> + Send,
{
    fn complete_async(
        &self,
        prompt: &Prompt,
    ) -> impl Future<Output = Result<String, ModelError>> + Send {
        self(prompt.clone())
    }
}
