//! The core's modules form no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Imports = BTreeMap<String, BTreeSet<String>>;

/// The code of a module and of all below it, without comments.
fn code_of(path: &Path, depth: usize) -> String {
    if path.is_dir() {
        let below = |file: &Path| code_of(file, depth + usize::from(!file.ends_with("mod.rs")));
        return fs::read_dir(path).unwrap().map(|entry| below(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let code = text
        .split("#[cfg(test)]")
        .next()
        .unwrap()
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    code.collect::<Vec<_>>().join("\n").replace(&"super::".repeat(depth), "crate::")
}

/// The first name of each path that starts at the crate's root.
fn named_in(code: &str) -> BTreeSet<String> {
    let first_name = |path: &str| {
        path.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()
    };
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(first_name).filter(|name: &String| !name.is_empty()).collect()
}

fn imports() -> Imports {
    let modules = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap();
    let modules =
        modules.map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with("lib.rs"));
    let with_imports = |path: &Path| {
        let name = path.file_stem().unwrap().to_str().unwrap().to_string();
        let mut named = named_in(&code_of(path, 1));
        named.remove(&name);
        (name, named)
    };
    modules.map(|path| with_imports(&path)).collect()
}

/// What is left once every module that needs none of the others has been taken away, again and again.
fn tangled(mut imports: Imports) -> Vec<String> {
    while let Some(leaf) = imports
        .keys()
        .find(|name| !imports[*name].iter().any(|used| imports.contains_key(used)))
        .cloned()
    {
        imports.remove(&leaf);
    }
    imports.into_keys().collect()
}

#[test]
fn no_module_imports_itself_through_others() {
    let imports = imports();
    assert!(imports["facts"].contains("policy") && imports["assess"].contains("facts"));
    // A name that lib.rs re-exports would hide its module. Nothing imports `schema`, so it may use them.
    for (module, used) in imports.iter().filter(|(module, _)| *module != "schema") {
        assert!(used.iter().all(|name| imports.contains_key(name)), "{module} uses {used:?}");
    }
    assert_eq!(tangled(imports), [""; 0]);
}

#[test]
fn a_circle_is_seen() {
    let mut imports = imports();
    imports.get_mut("policy").unwrap().extend(named_in("use crate::{text, facts::Part};"));
    assert!(tangled(imports).contains(&"policy".into()));
}
