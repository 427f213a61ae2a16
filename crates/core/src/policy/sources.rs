//! Reads the sources of a policy, or says all that is wrong with them.

use bumpalo::Bump;
use serde::Deserialize;

use super::built_in::PARAMETERS;
use super::layer::{Author, Layer, preset_named};
use super::manifest::{Lister, Manifest};
use super::{Source, hermes};
use crate::json::{self, Location, Misfit};
use crate::problem::Problem;
use crate::request::Limits;
use crate::text::digest_of;

/// serde_json stops at 128 whatever we ask of it.
const MOST_NESTING: usize = 120;
const SOURCE_KINDS: [&str; 8] = [
    "policy",
    "tightening-policy",
    "repository-policy",
    "trusted-repository-policy",
    "manifest",
    "server-manifest",
    "profile",
    "limits",
];

/// Every source, read but not yet put together.
#[derive(Default)]
pub struct Inputs<'a> {
    pub layers: Vec<Layer<'a>>,
    pub manifest: Option<Manifest>,
    /// Each profile's name, and the tools that it disables.
    pub profiles: Vec<(&'a str, Vec<String>)>,
    pub limits: Limits,
    pub fingerprints: [[u8; 32]; 2],
}

impl<'a> Inputs<'a> {
    pub fn read(sources: &'a [Source], arena: &'a Bump) -> Result<Self, Vec<Problem>> {
        let layers = vec![Layer::built_in("built-in", PARAMETERS)?];
        let mut inputs = Inputs { layers, ..Inputs::default() };
        let errors: Vec<_> =
            sources.iter().filter_map(|source| inputs.add(source, arena).err()).flatten().collect();
        let only_allows = |source: &&Source| {
            let mut own = inputs.layers.iter().filter(|layer| layer.document.name == source.name);
            source.kind == "policy"
                && own.next().is_some_and(Layer::only_allows)
                && own.next().is_none()
        };
        let limiting = sources.iter().filter(|source| !only_allows(source));
        inputs.fingerprints = [fingerprint(limiting), fingerprint(sources.iter())];
        // These come last, so that nothing overrides what they tighten.
        inputs.layers.sort_by_key(|layer| layer.author.only_tightens());
        if errors.is_empty() { Ok(inputs) } else { Err(errors) }
    }

    fn add(
        &mut self,
        Source { kind, name, text }: &'a Source,
        arena: &'a Bump,
    ) -> Result<(), Vec<Problem>> {
        let one = |problem| vec![problem];
        let layer = |author| Layer::read(name, text, author, arena);
        match kind.as_str() {
            "policy" => self.add_policy(layer(Author::Operator)?)?,
            "tightening-policy" => self.layers.push(layer(Author::Member)?),
            "repository-policy" => self.layers.push(layer(Author::Repository)?),
            "trusted-repository-policy" => {
                self.layers.push(Layer { may_allow: true, ..layer(Author::Repository)? });
            }
            "manifest" => self.add_manifest(name, text, Lister::Operator).map_err(one)?,
            "server-manifest" => self.add_manifest(name, text, Lister::Server).map_err(one)?,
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

    fn add_manifest(&mut self, name: &str, text: &str, lister: Lister) -> Result<(), Problem> {
        self.manifest.get_or_insert_default().add(name, text, lister)
    }

    fn add_policy(&mut self, layer: Layer<'a>) -> Result<(), Vec<Problem>> {
        for (preset, outline) in layer.file.extends.0.iter().filter_map(|name| preset_named(name)) {
            // Laid down twice, a preset would undo what the files between have set.
            if !self
                .layers
                .iter()
                .any(|laid| laid.author == Author::BuiltIn && laid.document.name == preset)
            {
                self.add_policy(Layer::built_in(preset, outline)?)?;
            }
        }
        self.layers.push(layer);
        Ok(())
    }
}

fn fingerprint<'s>(sources: impl Iterator<Item = &'s Source>) -> [u8; 32] {
    digest_of(sources.flat_map(|source| [source.kind.as_str(), &source.text]))
}

fn read_limits(name: &str, text: &str) -> Result<Limits, Problem> {
    let arena = Bump::new();
    let tree = json::parse(text, 2, &arena).map_err(|error| Problem::error(name, None, error))?;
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
