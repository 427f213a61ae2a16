//! The files that a tool's parameters name: by path, glob, patch or URL.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::iter::successors;

use percent_encoding::percent_decode_str;
use toolgate_shell::{Access, Fate, Sense};

use super::bases::{Folder, Mention, Wildcards, escape_glob};
use super::gap::Gap;
use super::params::Params;
use super::{Bases, Part, patch};
use crate::disk::{Inquiry, Sight};
use crate::json::Json;
use crate::kind::Kind;
use crate::matching::expand_braces;
use crate::place::{LONGEST_PATH_BYTES, climbs, is_anchored};
use crate::policy::file::Implicit;
use crate::policy::{ParamRole, ToolInfo};
use crate::rating::Rating;

/// Each glob is tried against every secret's name, so a call may have only so many.
const MOST_GLOBS: usize = 512;
/// A tool that decodes a path may do so again on each step of its way to the disk.
const MOST_DECODINGS: usize = 3;

pub struct Files<'a, 'r> {
    pub bases: &'r Bases,
    pub sight: Sight<'r>,
    pub tool: &'r ToolInfo<'r>,
    pub said: Rating,
    pub params: &'r Params<'a>,
    /// Where relative paths start.
    pub folder: &'r Folder,
}

impl<'a> Files<'a, '_> {
    /// Gives the reasons why some of the call's files cannot be known.
    pub fn add_to(&self, part: &mut Part<'a>) -> Vec<Gap> {
        self.add_paths(part);
        self.add_urls(part);
        let gaps = [self.add_globs(part), self.add_patches(part)];

        if self.tool.is_rated_edit() && part.touched_paths().next().is_none() {
            self.add_any_texts(part);
        }
        let names_no_file = part.touched_paths().next().is_none();
        let takes_all = matches!(part.params.get("include_all"), Some(Json::Bool(true)));
        part.has_unnamed_files =
            self.tool.implies(Implicit::AnyFiles) && (names_no_file || takes_all);
        // An edit is routine only because its path can be checked.
        let is_routine_edit =
            self.said.mutating && self.said.is_routine() && self.tool.kinds().has(Kind::Edit);
        let blind_edit = (names_no_file && is_routine_edit).then_some(Gap::NoFile);
        gaps.into_iter().filter_map(Result::err).chain(blind_edit).collect()
    }

    fn mention<'t>(&self, param: Option<&'a str>, text: &'t str) -> Mention<'a, 't> {
        let writes = self.said.mutating || self.tool.is_rated_by_commands();
        let reads =
            if self.tool.implies(Implicit::NamesOnly) { Access::List } else { Access::Read };
        let access = if writes { Access::Write } else { reads };
        let fate = if self.tool.implies(Implicit::Replaces) { Fate::Replaced } else { Fate::Kept };
        Mention { param, text, access, wildcards: Wildcards::None, fate }
    }

    fn add(&self, part: &mut Part<'a>, mention: Mention<'a, '_>) {
        self.bases.add_places(self.folder, mention, self.sight, &mut part.paths);
    }

    /// Each text of the parameters with this role, in each way that the tool may read it.
    fn readings(&self, role: ParamRole) -> Vec<(&'a str, Cow<'a, str>)> {
        let mut all = Vec::new();
        for (name, text) in self.params.texts(role) {
            if self.tool.implies(Implicit::DecodedPaths) {
                all.extend(decodings(&text).into_iter().map(|reading| (name, reading.into())));
            } else {
                all.push((name, text));
            }
        }
        all
    }

    fn add_paths(&self, part: &mut Part<'a>) {
        for (name, text) in self.readings(ParamRole::Path) {
            if self.is_elsewhere(part, name, &text) {
                continue;
            }
            self.add(part, self.mention(Some(name), &text));
            if let Some(search) = self.search_for(&text) {
                self.add(
                    part,
                    Mention { wildcards: Wildcards::OfSearch, ..self.mention(Some(name), &search) },
                );
            }
        }
        for (name, text) in self.params.texts(ParamRole::MaybePath) {
            if is_anchored(&text) || climbs(&text) {
                self.add(part, self.mention(Some(name), &text));
            }
        }
        let names_folder = self
            .params
            .with(ParamRole::Path)
            .any(|param| !param.is_guess && param.value.as_str().is_some());
        if !names_folder && self.tool.implies(Implicit::DefaultFolder) {
            self.add(part, self.mention(None, "."));
        }
        for (name, text) in self.readings(ParamRole::ReadPath) {
            self.add(part, Mention { access: Access::Read, ..self.mention(Some(name), &text) });
        }
    }

    /// An edit with no parameter that is known to hold a file could take any line of text for one.
    fn add_any_texts(&self, part: &mut Part<'a>) {
        // A tool that says that it edits files must name one, and is not guessed at.
        if self.tool.kinds().has(Kind::Edit) {
            return;
        }
        let members = part.params.members().iter();
        for (name, value) in members.filter(|(name, _)| self.tool.role_of(name).is_none()) {
            let is_line = |text: &&Cow<'_, str>| !text.is_empty() && !text.contains('\n');
            for text in value.scalars().iter().filter(is_line) {
                self.add(part, self.mention(Some(name), text));
            }
        }
    }

    /// Whether a parameter that is only named like a path is a place on another machine: any such
    /// of a tool that the policy says reads there, or the top of the repository that a call names.
    fn is_elsewhere(&self, part: &Part<'_>, param: &str, text: &str) -> bool {
        let names_repository =
            || ["repo", "repository"].iter().any(|key| part.params.get(key).is_some());
        let is_top_of_remote = text == "/"
            && self.said.remote
            && names_repository()
            && matches!(part.tool.sense(), Sense::Reads);
        self.tool.role_of(param).is_none() && (is_top_of_remote || self.tool.is_remote_reader())
    }

    /// The glob of the files that the tool may take in place of a path that does not exist.
    fn search_for(&self, path: &str) -> Option<String> {
        let is_sought =
            self.tool.implies(Implicit::PathEndings) && !is_anchored(path) && !climbs(path);
        let disk = self.sight.disk.filter(|_| is_sought)?;
        let exact = escape_glob(&self.bases.spell(&self.folder.spelling, path));
        if !disk.has_found_nothing(Inquiry::Glob, &exact) {
            return None;
        }
        // The file's own name must be whole, but the first folder's need not be.
        let start = if path.contains('/') { "**/*" } else { "**/" };
        Some(format!("{start}{}", escape_glob(path.trim_start_matches("./"))))
    }

    fn add_urls(&self, part: &mut Part<'a>) {
        for (name, url) in self.params.texts(ParamRole::Url) {
            match url
                .trim()
                .split_at_checked(5)
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file:"))
            {
                Some((_, path)) if path.starts_with("///") && !path.contains(['%', '?', '#']) => {
                    self.add(part, self.mention(Some(name), path.get(2..).unwrap_or(path)));
                }
                // Not a plain local path, so it stays a URL, which is an unclear place.
                Some(_) => self.add(part, self.mention(Some(name), "file://")),
                None => part.urls.push(url.to_string()),
            }
        }
    }

    fn add_globs(&self, part: &mut Part<'a>) -> Result<(), Gap> {
        let written = self.readings(ParamRole::Glob);
        if written.is_empty() {
            return Ok(());
        }
        let searched = self.readings(ParamRole::Path);
        let mut folders: Vec<_> =
            searched.iter().map(|(_, path)| self.bases.enter(self.folder, path)).collect();
        if folders.is_empty() {
            folders.push(self.folder.clone());
        }
        let mut room = MOST_GLOBS;
        for (name, text) in written {
            for glob in self.globs_in(&text).ok_or(Gap::Globs)? {
                room = room.checked_sub(folders.len()).ok_or(Gap::Globs)?;
                let mention =
                    Mention { wildcards: Wildcards::OfTool, ..self.mention(Some(name), &glob) };
                for folder in &folders {
                    self.bases.add_places(folder, mention, self.sight, &mut part.paths);
                }
            }
        }
        Ok(())
    }

    /// The plain globs that one parameter may stand for, without those that only exclude.
    fn globs_in(&self, text: &str) -> Option<Vec<String>> {
        let text = Some(text).filter(|text| text.len() <= LONGEST_PATH_BYTES)?;
        let text = if self.bases.root.is_windows() { text.into() } else { without_escapes(text) };
        let mut globs = expand_braces(&text)?;
        // Some tools take several globs in one string.
        if text.contains([' ', ',']) {
            globs
                .extend(expand_braces(&format!("{{{}}}", text.replace(char::is_whitespace, ",")))?);
        }
        globs.retain(|glob| !glob.is_empty() && !glob.starts_with('!'));
        Some(globs)
    }

    fn add_patches(&self, part: &mut Part<'a>) -> Result<(), Gap> {
        for (name, text) in
            self.params.texts(ParamRole::Patch).filter(|(_, text)| !text.trim().is_empty())
        {
            let patch = patch::read(&text).ok_or(Gap::Patch)?;
            for (path, fate) in patch.paths {
                self.add(part, Mention { fate, ..self.mention(Some(name), path) });
            }
            // Its paths may not be this disk's, so it also writes to a place that is not known.
            if let Some(id) = patch.environment {
                self.add(part, self.mention(Some(name), &format!("environment://{}", id.trim())));
            }
            // Staging a deletion deletes nothing.
            part.deletes_files |= patch.deletes && !self.tool.kinds().has(Kind::Git);
            part.kinds.add_if(part.deletes_files, Kind::Delete);
        }
        Ok(())
    }
}

/// A path as it is written, without an `@` in front, and with its `%XX` decoded.
fn decodings(path: &str) -> BTreeSet<String> {
    let bare = path.strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\']));
    let decoded = |text: &String| Some(percent_decode_str(text).decode_utf8_lossy().into());
    let readings =
        |text: &str| successors(Some(text.to_string()), decoded).take(1 + MOST_DECODINGS);
    [path].into_iter().chain(bare).flat_map(readings).collect()
}

/// In `app/\[id\]/*.tsx`, the backslashes only keep the brackets literal.
fn without_escapes(glob: &str) -> String {
    ["\\[", "\\]", "\\(", "\\)"]
        .into_iter()
        .fold(glob.into(), |glob, escape| glob.replace(escape, "?"))
}
