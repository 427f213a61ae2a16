//! Where in its files a policy says something.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::layer::{Author, Layer};

/// It displays as `SOURCE:LINE`.
#[derive(Clone)]
pub struct Origin {
    source: Arc<str>,
    line: u32,
}

/// For each key that holds one value, the line that counts.
pub struct Origins(BTreeMap<String, Origin>);

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source, self.line)
    }
}

impl Layer<'_> {
    /// That of a key, such as `scope.secrets`.
    pub fn origin(&self, key: &str) -> Option<Origin> {
        self.origins(key).next()
    }

    /// That of each table under a key such as `rule`.
    pub fn origins(&self, key: &str) -> impl Iterator<Item = Origin> {
        let name = self.document.name;
        let source: Arc<str> = if self.author == Author::BuiltIn {
            format!("preset {name}").into()
        } else {
            name.into()
        };
        let lines = self.document.lines.get(key).into_iter().flatten();
        lines.map(move |line| Origin { source: source.clone(), line: *line })
    }
}

impl Origins {
    pub fn new(layers: &[Layer<'_>]) -> Self {
        let keys = layers.iter().flat_map(|layer| {
            layer.document.lines.keys().filter_map(|key| Some((key.clone(), layer.origin(key)?)))
        });
        Origins(keys.collect())
    }

    pub fn of(&self, key: &str) -> Option<&Origin> {
        self.0.get(key)
    }
}
