use crate::project::Project;
use crate::project::Tier::{Grave, Open, Routine};

fn building(start: &str, recipe: &str) -> Project {
    Project::with(&[
        ("Makefile", &format!("{start}\nbuild:\n\t{recipe}\n")),
        (".gitignore", ".env\npgdata\nnotes\nshop\n_site\nparsers\ndist\ndev.db"),
        (".env", "A=b"),
        ("pgdata/PG_VERSION", "17"),
        ("dev.db", "rows"),
        ("notes/a.md", "ideas"),
        ("shop", "a program"),
        ("_site/a.html", "a page"),
        ("parsers/a.c", "code"),
        ("dist/a.js", "code"),
        ("tool.py", "code"),
        ("tmp/dev.sqlite3", "rows"),
        ("out/.env", "A=b"),
        ("temp/test.db", "rows"),
    ])
}

#[test]
fn a_script_may_delete_its_own_output() {
    for (start, recipe) in [
        ("", "rm -rf dist/* shop _site temp missing"),
        ("", "rm -rf parsers && zzz --into parsers"),
        ("", "cargo clean && go clean"),
        ("", "find . -name '*.py[co]' -delete -o -name __pycache__ -delete"),
        ("", "find . -type d -empty -delete"),
        ("", "cd \"$$(zzz)\" && rm -rf dist"),
        ("", "work=$$(mktemp -d); rm -rf \"$$work\""),
        ("OUT_DIR := dist", "rm -rf $(OUT_DIR)/*"),
        ("OUT_DIR := $(abspath dist)", "rm -rf $(OUT_DIR)"),
        ("ifdef A\nOUT = dist/a\nelse\nOUT = dist/b\nendif", "rm -rf $(OUT)"),
        ("TOP := $(shell zzz)", "rm -rf $(TOP)/dist"),
        ("SOURCES = $(shell zzz)\nALL = $(SOURCES:.c=.o)", "rm -f $(ALL)"),
    ] {
        building(start, recipe).expect(Routine, &["make build"]);
    }
}

#[test]
fn secrets_data_sources_and_unset_variables_are_no_output() {
    for (start, recipe) in [
        ("", "rm -f .env"),
        ("", "rm -rf pgdata"),
        ("", "rm -rf pgdata && mkdir pgdata"),
        ("", "rm -f dev.db"),
        ("", "rm -rf notes"),
        ("", "echo removing notes && ls notes && rm -rf notes"),
        ("", "rm -rf tmp"),
        ("", "rm -rf out"),
        ("", "$(file >.env,A=c)"),
        ("build: a.o\n.c.o:\n\trm -rf notes", "true"),
        ("", "rm *.py"),
        ("", "find . -name '*.py' -delete"),
        ("", "find . ! -name '*.pyc' -delete"),
        ("", "find . -name '*.pyc' -delete -o -name '*.py' -delete"),
        ("", "find . -name '*.py' | xargs rm"),
        ("", "zzz | xargs rm -rf"),
        ("", "cd \"$$(zzz)\" && rm -rf src"),
        ("", "rm -rf $(OUT_DIR)/*"),
        ("", "rm -rf $$OUT_DIR/dist"),
        ("OUT_DIR =", "rm -rf $(OUT_DIR)/*"),
        ("FILES := $(shell zzz)", "rm -rf $(FILES)"),
        ("ifdef A\nOUT = dist\nelse\nOUT = src\nendif", "rm -rf $(OUT)"),
        ("ifdef A\nOUT = dist\nendif", "rm -rf $(OUT)/*"),
        ("ifdef DRY\nRUN = echo\nendif", "$(RUN) git push --force"),
        ("RUN =\nifdef DRY\nRUN += echo\nendif", "$(RUN) rm -rf src"),
        ("", "find . -name '*.log' -delete , -name '*.py' -delete"),
    ] {
        building(start, recipe).expect(Grave, &["make build"]);
    }
}

#[test]
fn code_may_clean_only_what_is_named_as_output() {
    for (removed, tier) in [
        ("'out'", Routine),
        ("'src'", Grave),
        ("'../dist'", Grave),
        ("a", Grave),
        ("'out');fs.rmSync(a", Grave),
    ] {
        let code = format!("node -e \"require('node:fs').rmSync({removed})\"");
        let package = serde_json::json!({"scripts": {"pretest": code, "test": "jest"}});
        Project::with(&[("package.json", &package.to_string())]).expect(tier, &["npm test"]);
    }
}

#[test]
fn a_package_file_that_cannot_be_parsed_is_not_taken_for_one_without_scripts() {
    let package = r#"{"description": "\ud83d", "scripts": {"test": "rm -rf ~/data"}}"#;
    Project::with(&[("package.json", package)]).expect(Open, &["npm test"]);
    let top = r#"{"workspaces": ["apps/*"]}"#;
    Project::with(&[("package.json", top), ("apps/a/package.json", package)])
        .expect(Open, &["npm test --workspaces"]);
}

#[test]
fn a_recipe_of_just_deletes_in_its_working_directory() {
    for (start, tier) in [
        ("", Routine),
        ("set working-directory := 'app'", Grave),
        ("[working-directory: 'app']", Grave),
        ("[private, working-directory('app')]", Grave),
    ] {
        let justfile = format!("{start}\nbuild:\n  rm -rf notes\n");
        Project::with(&[("justfile", &justfile), ("app/notes/a.md", "ideas")])
            .expect(tier, &["just build"]);
    }
}
