//! Where in its files a policy says something.

use std::fmt;
use std::sync::Arc;

use super::layer::Layer;

/// It displays as `SOURCE:LINE`.
#[derive(Clone)]
pub struct Origin {
    source: Arc<str>,
    line: u32,
}

/// For each key that holds one value, the line that counts.
pub struct Origins(Vec<(String, Origin)>);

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
        let lines = self.document.outline.lines.iter().filter(move |(own, _)| *own == key);
        lines.map(|(_, line)| Origin { source: self.source.clone(), line: *line })
    }
}

impl Origins {
    pub fn new(layers: &[Layer<'_>]) -> Self {
        let keys = layers.iter().flat_map(|layer| {
            let runs = layer.document.outline.lines.chunk_by(|a, b| a.0 == b.0);
            let origin = |line| Origin { source: layer.source.clone(), line };
            runs.filter_map(<[_]>::first).map(move |(key, line)| (key.to_string(), origin(*line)))
        });
        Origins(keys.collect())
    }

    pub fn of(&self, key: &str) -> Option<&Origin> {
        self.0.iter().rfind(|(own, _)| own == key).map(|(_, origin)| origin)
    }
}
