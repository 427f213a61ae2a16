//! The files that a tool's parameters name: by path, glob, patch or URL.

use toolgate_shell::Access;

use super::bases::{Folder, Mention, Resolved, Wildcards};
use super::params::Params;
use super::{Bases, Part, patch};
use crate::json::Json;
use crate::kind::Kind;
use crate::matching::expand_braces;
use crate::place::{climbs, is_anchored};
use crate::policy::file::Implicit;
use crate::policy::{Role, ToolInfo};
use crate::risk::Profile;

/// Why some of a call's files cannot be known.
type Unknown = &'static str;

pub struct Files<'a, 'r> {
    pub bases: &'r Bases,
    pub resolved: Option<&'r Resolved<'a>>,
    pub tool: &'r ToolInfo<'r>,
    pub params: &'r Params<'a>,
    /// Where relative paths start.
    pub folder: &'r Folder,
}

impl<'a> Files<'a, '_> {
    pub fn add_to(&self, part: &mut Part<'a>) -> Vec<Unknown> {
        let writes = part.profile.mutating || self.tool.is_rated_by_commands();
        let access = if writes { Access::Write } else { Access::Read };
        self.add_paths(part, access);
        self.add_urls(part, access);
        let unknown = [self.add_globs(part, access), self.add_patches(part, access)];

        let names_no_file = part.touched_paths().next().is_none();
        let takes_all = matches!(part.params.get("include_all"), Some(Json::Bool(true)));
        part.has_unnamed_files =
            self.tool.implies(Implicit::AnyFiles) && (names_no_file || takes_all);
        // An edit is routine only because its path can be checked.
        let is_routine_edit =
            part.profile.mutating && part.profile.is_routine() && self.tool.kinds().has(Kind::Edit);
        let blind_edit = (names_no_file && is_routine_edit).then_some("the edit names no file");
        unknown.into_iter().filter_map(Result::err).chain(blind_edit).collect()
    }

    fn add(&self, part: &mut Part<'a>, param: Option<&'a str>, text: &str, access: Access) {
        let mention = Mention { param, text, access, wildcards: Wildcards::None };
        self.bases.add_places(self.folder, mention, self.resolved, &mut part.paths);
    }

    fn add_paths(&self, part: &mut Part<'a>, access: Access) {
        let looks_like_path = |text: &str| is_anchored(text) || climbs(text);
        let likely = self.params.texts(Role::MaybePath).filter(|(_, text)| looks_like_path(text));
        for (name, text) in self.params.texts(Role::Path).chain(likely) {
            self.add(part, Some(name), &text, access);
        }
        let names_folder = self
            .params
            .with(Role::Path)
            .any(|param| !param.is_guess && param.value.as_str().is_some());
        if !names_folder && self.tool.implies(Implicit::DefaultFolder) {
            self.add(part, None, ".", access);
        }
        for (name, text) in self.params.texts(Role::ReadPath) {
            self.add(part, Some(name), &text, Access::Read);
        }
    }

    fn add_urls(&self, part: &mut Part<'a>, access: Access) {
        for (name, url) in self.params.texts(Role::Url) {
            match url
                .trim()
                .split_at_checked(5)
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file:"))
            {
                Some((_, path)) if path.starts_with("///") && !path.contains(['%', '?', '#']) => {
                    self.add(part, Some(name), path.get(2..).unwrap_or(path), access);
                }
                // Not a plain local path, so it stays a URL, which is an unclear place.
                Some(_) => self.add(part, Some(name), "file://", access),
                None => part.urls.push(url.to_string()),
            }
        }
    }

    fn add_globs(&self, part: &mut Part<'a>, access: Access) -> Result<(), Unknown> {
        for (name, text) in self.params.texts(Role::Glob) {
            let text =
                if self.bases.root.is_windows() { text } else { without_escapes(&text).into() };
            let searched = self
                .params
                .texts(Role::Path)
                .next()
                .map(|(_, path)| self.bases.enter(self.folder, &path));
            // Some tools take several globs in one string.
            let as_several = text
                .contains([' ', ','])
                .then(|| format!("{{{}}}", text.replace(char::is_whitespace, ",")));
            for reading in [Some(text.as_ref()), as_several.as_deref()].into_iter().flatten() {
                let globs = expand_braces(reading).ok_or("a glob has too many alternatives")?;
                for glob in globs.iter().filter(|glob| !glob.is_empty() && !glob.starts_with('!')) {
                    let mention = Mention {
                        param: Some(name),
                        text: glob,
                        access,
                        wildcards: Wildcards::OfTool,
                    };
                    self.bases.add_places(
                        searched.as_ref().unwrap_or(self.folder),
                        mention,
                        self.resolved,
                        &mut part.paths,
                    );
                }
            }
        }
        Ok(())
    }

    fn add_patches(&self, part: &mut Part<'a>, access: Access) -> Result<(), Unknown> {
        for (name, text) in
            self.params.texts(Role::Patch).filter(|(_, text)| !text.trim().is_empty())
        {
            let patch = patch::read(&text).ok_or("the patch cannot be read")?;
            patch.paths.iter().for_each(|path| self.add(part, Some(name), path, access));
            // Staging a deletion deletes nothing.
            if patch.deletes && !self.tool.kinds().has(Kind::Git) {
                part.kinds.add_if(true, Kind::Delete);
                part.profile = part.profile.stricter(Profile::DESTRUCTIVE);
            }
        }
        Ok(())
    }
}

/// In `app/\[id\]/*.tsx`, the backslashes only keep the brackets literal.
fn without_escapes(glob: &str) -> String {
    ["\\[", "\\]", "\\(", "\\)"]
        .into_iter()
        .fold(glob.into(), |glob, escape| glob.replace(escape, "?"))
}
