//! The judge, as the host supplies it.

use crate::{ModelError, Prompt};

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
