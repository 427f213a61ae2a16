//! Turns the built-in policy files and the words of notes into static trees, so that loading a policy parses only the user's.

#[path = "src/json/tree.rs"]
#[allow(dead_code, reason = "the tree is only printed")]
mod json;
#[path = "src/policy/outline.rs"]
#[allow(dead_code, reason = "the outline is only printed")]
mod outline;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    for name in [
        "agent-tools",
        "parameters",
        "coding",
        "tinadec",
        "mnote",
        "secrets",
        "note-words",
        "deeds",
    ] {
        let path = format!("data/{name}.toml");
        println!("cargo::rerun-if-changed={path}");
        let (text, arena) = (fs::read_to_string(&path)?, bumpalo::Bump::new());
        let table = toml::de::DeTable::parse(&text).map_err(|error| format!("{path}: {error}"))?;
        let outline = outline::Outline::of(table.into_inner(), &text, &arena);
        // Nothing points at a line of the words of notes.
        let is_policy = !matches!(name, "note-words" | "deeds");
        let printed =
            if is_policy { format!("{outline:#?}") } else { format!("{:#?}", outline.tree) };
        // What `Debug` prints is Rust, but for the `&` of a slice. A text's line starts with its quote.
        let code = printed.lines().map(str::trim).map(|line| match line.find('[') {
            Some(_) if !line.starts_with('"') => line.replace('[', "&["),
            _ => line.into(),
        });
        fs::write(Path::new(&env::var("OUT_DIR")?).join(name), code.collect::<String>())?;
    }
    Ok(())
}
