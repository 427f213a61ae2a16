//! The forms that a request can take, and which of them a server took last.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{ModelApi, ModelOptions};

/// A server may learn to take a better form, and one refusal may have been a passing fault.
const KEPT_FOR: Duration = Duration::from_secs(86_400);

/// Local servers ignore the fields of their rivals, while hosted APIs refuse what they do not know.
/// So a request that is refused is sent again in another dialect.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Dialect {
    /// With every field by which a server turns thinking down or takes a schema.
    Full,
    Standard,
    /// For hosted reasoning models, which refuse `temperature` and `max_tokens`.
    Reasoning,
    /// Only the prompt asks for JSON.
    NoSchema,
    ReasoningNoSchema,
}

impl Dialect {
    /// Those that differ in this API, the best first.
    fn all(api: ModelApi) -> &'static [Dialect] {
        use Dialect::*;
        match api {
            ModelApi::Chat => &[Full, Standard, Reasoning, NoSchema, ReasoningNoSchema],
            ModelApi::Completion => &[Full, NoSchema],
            ModelApi::Anthropic => &[Full, Standard, NoSchema],
        }
    }

    /// The dialects to try after this one was refused.
    pub fn others(self, api: ModelApi) -> impl Iterator<Item = Dialect> {
        Dialect::all(api).iter().copied().filter(move |other| *other != self)
    }

    pub fn has_schema(self) -> bool {
        !matches!(self, Dialect::NoSchema | Dialect::ReasoningNoSchema)
    }

    pub fn is_for_reasoning(self) -> bool {
        matches!(self, Dialect::Reasoning | Dialect::ReasoningNoSchema)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Form {
    pub dialect: Dialect,
    /// The model has run out of tokens before. Until then the request asks for few, since some
    /// servers refuse to promise more than their context has left.
    pub is_for_thinker: bool,
}

impl Form {
    const FIRST: Form = Form { dialect: Dialect::Full, is_for_thinker: false };

    pub fn has_room_to_think(self, api: ModelApi) -> bool {
        self.is_for_thinker || self.dialect.is_for_reasoning() || api == ModelApi::Anthropic
    }
}

/// The file only saves requests, so a failure to read or write it is passed over.
pub struct LastForm {
    file: Option<PathBuf>,
    form: Mutex<Option<Form>>,
}

impl LastForm {
    pub fn of(options: &ModelOptions) -> LastForm {
        let server = format!("{:?}", (&options.url, &options.model, options.api));
        let name = hex::encode(Sha256::digest(server));
        let file = options.cache_dir.as_ref().map(|folder| folder.join(name));
        LastForm { file, form: Mutex::default() }
    }

    pub fn get(&self) -> Form {
        let mut form = self.form.lock().unwrap_or_else(PoisonError::into_inner);
        *form.get_or_insert_with(|| self.file.as_deref().and_then(read).unwrap_or(Form::FIRST))
    }

    pub fn set(&self, form: Form) {
        let earlier = self.form.lock().unwrap_or_else(PoisonError::into_inner).replace(form);
        if let Some(file) = self.file.as_ref().filter(|_| earlier != Some(form)) {
            write(file, form).ok();
        }
    }
}

fn read(file: &Path) -> Option<Form> {
    let age = fs::metadata(file).ok().filter(fs::Metadata::is_file)?.modified().ok()?.elapsed();
    age.ok().filter(|age| *age < KEPT_FOR)?;
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

fn write(file: &Path, form: Form) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    crate::files::create_private_folder(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&serde_json::to_vec(&form)?)?;
    draft.persist(file)?;
    Ok(())
}
