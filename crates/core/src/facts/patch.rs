//! The files that a patch touches. A tool takes the headers of its own format and skips other
//! text, so the headers of every format count: Codex's, git's, and those of unified and context diffs.

use toolgate_shell::Fate;

#[derive(Default)]
pub struct Patch<'a> {
    pub paths: Vec<(&'a str, Fate)>,
    pub deletes: bool,
    /// The machine or container that Codex applies it in, where it has several.
    pub environment: Option<&'a str>,
}

const NO_FILE: &str = "/dev/null";
const LINK_MODE: &str = "120000";

/// `None` if it names no file, names one in a way that is not read here, or makes a link.
pub fn read(text: &str) -> Option<Patch<'_>> {
    let mut patch = Patch::default();
    let mut previous = "";
    // Both Codex and `patch` take a header with space around it.
    for line in text.lines().map(str::trim) {
        patch.read_codex_header(line);
        patch.read_diff_header(previous, line)?;
        previous = line;
    }
    patch.paths.dedup();
    let is_readable =
        !patch.paths.is_empty() && !patch.paths.iter().any(|(path, _)| path.starts_with('"'));
    is_readable.then_some(patch)
}

impl<'a> Patch<'a> {
    fn read_codex_header(&mut self, line: &'a str) {
        self.environment = self.environment.or(line.strip_prefix("*** Environment ID:"));
        if let Some((action @ ("Add File" | "Update File" | "Delete File" | "Move to"), path)) =
            line.strip_prefix("*** ").and_then(|header| header.split_once(':'))
        {
            let fate = match action {
                "Update File" => Fate::Kept,
                "Delete File" => Fate::Removed,
                _ => Fate::Replaced,
            };
            self.paths.push((path.trim(), fate));
            self.deletes |= action == "Delete File";
        }
    }

    fn read_diff_header(&mut self, previous: &'a str, line: &'a str) -> Option<()> {
        let pair = |old, new| previous.strip_prefix(old).zip(line.strip_prefix(new));
        let context = pair("*** ", "--- ").filter(|(_, new)| !new.ends_with("----"));
        if let Some((old, new)) = pair("--- ", "+++ ").or(context) {
            self.deletes |= new.starts_with(NO_FILE);
            [old, new]
                .into_iter()
                .for_each(|name| self.add(name.split('\t').next().unwrap_or(name)));
        } else if let Some(names) = line.strip_prefix("diff --git ") {
            let (old, new) = names.split_at(names.find(" b/")?);
            [old, new.trim_start()].into_iter().for_each(|name| self.add(name));
        } else if let Some(name) = line.strip_prefix("Index: ").filter(|name| !name.contains(' ')) {
            self.add(name);
        }
        let moves = ["rename from ", "rename to ", "copy from ", "copy to "];
        self.paths
            .extend(moves.iter().find_map(|header| Some((line.strip_prefix(header)?, Fate::Kept))));
        self.deletes |= line.starts_with("deleted file mode");
        let makes_link = line.starts_with("new ") && line.ends_with(LINK_MODE);
        (!makes_link).then_some(())
    }

    /// Most tools drop a name's first folder, and without git's `a/` or `b/` there is no telling.
    fn add(&mut self, name: &'a str) {
        let paths = match name.split_once('/') {
            _ if name == NO_FILE => [None, None],
            Some(("a" | "b", path)) => [Some(path), None],
            found => [Some(name), found.map(|(_, path)| path)],
        };
        self.paths.extend(paths.into_iter().flatten().map(|path| (path, Fate::Kept)));
    }
}
