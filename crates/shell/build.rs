//! Packs `tables/*.txt` into one string and a sorted index, without comments and examples.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::{env, fs, path::Path};

fn main() {
    println!("cargo::rerun-if-changed=tables");
    let mut files: Vec<_> = fs::read_dir("tables").unwrap().map(|f| f.unwrap().path()).collect();
    files.sort();
    let mut entries: Vec<(String, String)> = Vec::new();
    for file in files {
        for line in fs::read_to_string(file).unwrap().lines() {
            let text = line.trim();
            if text.is_empty() || ["#", "ok ", "no "].iter().any(|start| text.starts_with(start)) {
                continue;
            }
            if line.starts_with(' ') {
                let (names, body) = entries.last_mut().unwrap();
                let row = text.split_once(": ").filter(|_| !names.starts_with('%'));
                let (spec, flags) = row.unwrap_or(("", text));
                write!(body, "\n{}\t{flags}", pack(spec)).unwrap();
            } else {
                let (names, header) =
                    text.split_once(": ").unwrap_or((text.trim_end_matches(':'), ""));
                entries.push((names.into(), pack(header)));
            }
        }
    }

    let mut packed = String::new();
    let mut bodies = BTreeMap::new();
    for (names, body) in &entries {
        for key in names.split(", ").flat_map(spellings) {
            let earlier = bodies.insert(key.clone(), (packed.len(), body.len()));
            assert!(earlier.is_none(), "`{key}` has two entries");
        }
        packed += body;
    }
    let mut index = String::new();
    for (key, (body, body_len)) in &bodies {
        write!(index, "Row({}, {}, {body}, {body_len}),", packed.len(), key.len()).unwrap();
        packed += key;
    }
    let code = format!("static PACKED: &str = {packed:?};\nstatic INDEX: &[Row] = &[{index}];\n");
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("tables.rs"), code).unwrap();
}

/// One character is quicker to find than a word.
fn pack(spec: &str) -> String {
    let words = spec.split_whitespace().map(|word| if word == "as" { ">" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

/// `git add|stage` names `git add` and `git stage`.
fn spellings(names: &str) -> Vec<String> {
    names.split(' ').fold(vec![String::new()], |starts, word| {
        let extend = |start| word.split('|').map(move |w| format!("{start} {w}").trim().into());
        starts.iter().flat_map(extend).collect()
    })
}
