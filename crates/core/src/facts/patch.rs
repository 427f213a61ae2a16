//! The files that a patch touches, in Codex's format or as a unified diff.

#[derive(Default)]
pub struct Patch<'a> {
    pub paths: Vec<&'a str>,
    pub deletes: bool,
}

/// `None` if it names no file, or names one in a way that is not read here.
pub fn read(text: &str) -> Option<Patch<'_>> {
    let patch = if text.contains("*** Begin Patch") { codex(text) } else { unified(text)? };
    (!patch.paths.is_empty()).then_some(patch)
}

fn codex(text: &str) -> Patch<'_> {
    let mut patch = Patch::default();
    // Codex takes a header with space around it too.
    for header in text.lines().filter_map(|line| line.trim().strip_prefix("*** ")) {
        if let Some((action @ ("Add File" | "Update File" | "Delete File" | "Move to"), path)) =
            header.split_once(':')
        {
            patch.paths.push(path.trim());
            patch.deletes |= action == "Delete File";
        }
    }
    patch
}

fn unified(text: &str) -> Option<Patch<'_>> {
    let mut patch = Patch::default();
    let mut previous = "";
    for line in text.lines() {
        let mut names = Vec::new();
        if let (Some(old), Some(new)) = (previous.strip_prefix("--- "), line.strip_prefix("+++ ")) {
            names.extend([old, new].map(|name| name.split('\t').next().unwrap_or(name)));
            patch.deletes |= new.starts_with("/dev/null");
        } else if let Some(pair) = line.strip_prefix("diff --git ") {
            let (old, new) = pair.split_at(pair.find(" b/")?);
            names.extend([old, new.trim_start()]);
        }
        let moved = ["rename from ", "rename to ", "copy from ", "copy to "]
            .iter()
            .find_map(|header| line.strip_prefix(header));
        patch.deletes |= line.starts_with("deleted file mode");
        if names.iter().chain(&moved).any(|name| name.starts_with('"')) {
            return None;
        }
        let files = names.into_iter().filter(|name| *name != "/dev/null");
        patch.paths.extend(
            files.map(|name| name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(name)),
        );
        patch.paths.extend(moved);
        previous = line;
    }
    Some(patch)
}
