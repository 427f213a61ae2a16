//! Sources to a policy, or to all that is wrong with them.

use serde::Deserialize;

use super::layer::{Author, Layer, preset_named};
use super::{Limits, Policy, Source, examples, lint, merge};
use crate::hermes;
use crate::json::{self, Location, Misfit};
use crate::manifest::Manifest;
use crate::problem::Problem;

/// serde_json stops at 128 whatever we ask of it.
const MOST_NESTING: usize = 120;
const SOURCE_KINDS: [&str; 6] =
    ["policy", "repository-policy", "manifest", "server-manifest", "profile", "limits"];

/// Every source, read but not yet put together.
#[derive(Default)]
pub struct Inputs<'a> {
    pub layers: Vec<Layer<'a>>,
    pub manifest: Option<Manifest>,
    /// Each profile's name, and the tools that it disables.
    pub profiles: Vec<(&'a str, Vec<String>)>,
    pub limits: Limits,
}

impl Policy {
    pub fn load(sources: &[Source]) -> Result<Policy, Vec<Problem>> {
        assemble(sources).map(|(policy, _)| policy)
    }

    /// The errors that [`Policy::load`] would give or, if there are none, warnings.
    pub fn check(sources: &[Source]) -> Vec<Problem> {
        match assemble(sources) {
            Ok((policy, inputs)) => lint::warnings(&policy, &inputs),
            Err(errors) => errors,
        }
    }
}

fn assemble(sources: &[Source]) -> Result<(Policy, Inputs<'_>), Vec<Problem>> {
    let mut inputs = Inputs::default();
    inputs.layers.push(Layer::read(
        "built-in",
        include_str!("../../data/parameters.toml"),
        Author::BuiltIn,
    )?);
    let errors: Vec<_> =
        sources.iter().filter_map(|source| inputs.add(source).err()).flatten().collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    // A repository's files come last, so that nothing overrides what they tighten.
    inputs.layers.sort_by_key(|layer| layer.author == Author::Repository);
    let policy = merge::merge(&mut inputs);
    let failures = examples::failures(&policy, &inputs.layers);
    if failures.is_empty() { Ok((policy, inputs)) } else { Err(failures) }
}

impl<'a> Inputs<'a> {
    fn add(&mut self, Source { kind, name, text }: &'a Source) -> Result<(), Vec<Problem>> {
        let one = |problem| vec![problem];
        match kind.as_str() {
            "policy" => self.add_policy(name, text)?,
            "repository-policy" => self.layers.push(Layer::read(name, text, Author::Repository)?),
            "manifest" | "server-manifest" => {
                let is_from_server = kind == "server-manifest";
                self.manifest
                    .get_or_insert_default()
                    .add(name, text, is_from_server)
                    .map_err(one)?;
            }
            "profile" => {
                self.profiles.push((name, hermes::disabled_tools(name, text).map_err(one)?))
            }
            "limits" => self.limits = read_limits(name, text).map_err(one)?,
            other => {
                let misfit =
                    Misfit::unknown(Location::default(), "source kind", other, &SOURCE_KINDS);
                return Err(one(Problem::misfit(name, None, &misfit)));
            }
        }
        Ok(())
    }

    fn add_policy(&mut self, name: &'a str, text: &'a str) -> Result<(), Vec<Problem>> {
        let layer = Layer::read(name, text, Author::Operator)?;
        for (preset, text) in layer.file.extends.0.iter().filter_map(|name| preset_named(name)) {
            // Laid down twice, a preset would undo what the files between have set.
            if !self
                .layers
                .iter()
                .any(|laid| laid.author == Author::BuiltIn && laid.document.name == preset)
            {
                self.layers.push(Layer::read(preset, text, Author::BuiltIn)?);
            }
        }
        self.layers.push(layer);
        Ok(())
    }
}

fn read_limits(name: &str, text: &str) -> Result<Limits, Problem> {
    let tree = json::parse(text, 2).map_err(|error| Problem::error(name, None, error))?;
    let limits =
        Limits::deserialize(&tree).map_err(|misfit| Problem::misfit(name, None, &misfit))?;
    if limits.nesting > MOST_NESTING {
        return Err(Problem::error(
            name,
            None,
            format_args!("nesting: must be {MOST_NESTING} at most"),
        ));
    }
    Ok(limits)
}
