use crate::project::Project;
use crate::project::Tier::{Grave, Open, Routine};

fn makefile(text: &str) -> Project {
    Project::with(&[("Makefile", text), ("sub/Makefile", "inner:\n\tgit push\nplain:\n\tls")])
}

#[test]
fn plain_targets_are_followed_through_prerequisites_and_variables() {
    let project = makefile(
        "# Tasks\nSHELL := /bin/bash\nGO ?= go\nPACKAGES = ./cmd/... \\\n  ./lib/...\nPACKAGES += ./x\n\
         VERSION := $(shell git describe --tags)\n.PHONY: gen vet ship\n\n\
         gen: vet src/main.ts # why\n\t@echo $@ $^ $$HOME\n\n\t-${GO} build \\\n\t  $(PACKAGES)\n\
         vet: ; $(GO) vet $(PACKAGES)\n\
         nested:\n\t$(MAKE) -C sub plain\n\
         ship: gen\n\tgit push origin $(VERSION)\n\
         test: ship\n\
         check:\n\tcd sub && $(MAKE) inner\n",
    );
    project.expect(
        Routine,
        &["make gen", "make", "make -j 4 gen nested", "make -n test", "make -C sub plain"],
    );
    project.expect(
        Grave,
        &["make test", "make gen test", "make check", "make -C sub", "make -f sub/Makefile"],
    );
    project.expect(
        Open,
        &["make missing", "make gen V=1", "make -f Makefile gen", "cp a GNUmakefile; make gen"],
    );
}

#[test]
fn a_grave_command_is_found_wherever_make_would_run_it() {
    for text in [
        "A := $(shell git push)\ntest:\n\tls",
        "A != git push\ntest:\n\tls",
        "A = git\nB = $(A) push\ntest:\n\t@$(B)",
        "A = ls\ntest:\n\t$(A)\nA = git push",
        "test:\n\techo $(strip $(shell git push))",
        "test:: a\ntest:: b\nb:\n\tgit push",
        "test: a.x\n%.x:\n\tgit push",
        "test:\nifdef CI\n\tgit push\nendif",
        "include a.mk\ntest:\n\t$(RM) -r src",
    ] {
        makefile(text).expect(Grave, &["make test"]);
    }
    makefile(".DEFAULT_GOAL := b\na:\n\tls\nb:\n\tgit push").expect(Grave, &["make"]);
    Project::with(&[("Makefile", "test:\n\tls"), ("GNUmakefile", "test:\n\tgit push")])
        .expect(Grave, &["make test"]);
}

#[test]
fn what_is_not_followed_leaves_the_verdict_to_the_name() {
    let doubling: String = (0..40).map(|at| format!("V{at} = $(V{0})$(V{0})\n", at + 1)).collect();
    for (start, recipe) in [
        ("include other.mk", "ls"),
        ("SHELL = python3", "ls"),
        ("PATH := tools:$(PATH)", "ls"),
        ("export LD_PRELOAD = a.so", "ls"),
        (".ONESHELL:", "ls"),
        ("$(eval $(RULES))", "ls"),
        ("A := $(shell zzz)", "ls"),
        ("Makefile: a\n\tzzz", "ls"),
        ("gen test: A = zzz", "ls"),
        ("ifdef A\nB = zzz\nelse\nB = ls\nendif", "$(B)"),
        ("define B\ngit push\nendef", "ls"),
        ("A = $(A)", "echo '$(A)'"),
        (&doubling, "echo $(V0)"),
        ("", "ls '$(ARGS)'"),
        ("", "rm -rf $(OUT) dist"),
    ] {
        let project = makefile(&format!("{start}\ngen test:\n\t{recipe}\n"));
        project.expect(Routine, &["make test"]);
        project.expect(Open, &["make gen"]);
    }
}

#[test]
fn a_variable_that_the_line_sets_may_win() {
    let project = makefile("TEST ?= src/main.ts\ngen:\n\tcat $(TEST)\nouter:\n\t$(MAKE) gen");
    project.expect(Routine, &["make gen", "CI=1 make outer"]);
    project.expect(Open, &["TEST=.env make gen", "export TEST=.env; make outer"]);
}
