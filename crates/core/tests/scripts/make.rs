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
        "test:\n\t$(MAKE) -C sub inner",
        "export A = $(shell git push)\ntest:\n\tls",
        "A = $(shell git push)\nexport A\ntest:\n\tls",
        "A = $(shell git push)\nexport\ntest:\n\tls",
        "ifdef A\nB = ls\nelse\nB = git push\nendif\ntest:\n\t$(B)",
        "ifdef A\nB := git\nelse\nB := echo\nendif\nC := $(B) push\ntest:\n\t$(C)",
        "define B\n@ls\n@git push\nendef\ntest:\n\t$(B)",
        "vcs = git $(1)\ntest:\n\t$(call vcs,push)",
        "test:\n\t$(if $(CI),ls,git push)",
        "test:\n\t$(foreach name,status push,git $(name);)",
        "define rule\n$(1):\n\tgit push\nendef\n$(eval $(call rule,test))",
        "A = ls\ntest: A = git push\ntest:\n\t$(A)",
        "test: a.x\n%.x: ship\n\tls\nship:\n\tgit push",
        "test: a.x\na.x: %.x: %.y\n\tls\na.y:\n\tgit push",
        "ALL = a b\ntest: $(addprefix do-,$(ALL))\ndo-b:\n\tgit push",
        "test:\n\tls\nMakefile: a\n\tgit push",
        ".DEFAULT:\n\tgit push",
        ".RECIPEPREFIX = >\ntest:\n> git push",
    ] {
        makefile(text).expect(Grave, &["make test"]);
    }
    makefile(".DEFAULT_GOAL := b\na:\n\tls\nb:\n\tgit push").expect(Grave, &["make"]);
    Project::with(&[("Makefile", "test:\n\tls"), ("GNUmakefile", "test:\n\tgit push")])
        .expect(Grave, &["make test"]);
}

#[test]
fn what_is_not_followed_leaves_the_verdict_to_the_name() {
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
        ("", "ls '$(ARGS)'"),
        ("OUT := $(shell zzz)", "rm -rf $(OUT) dist"),
        ("-include .env $(EXTRA) $(wildcard *.d)", "ls"),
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

#[test]
fn included_files_are_read() {
    for include in [
        "include mk/a.mk",
        "-include missing.mk mk/*.mk",
        "include $(wildcard mk/*.mk)",
        "HERE := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))\ninclude $(HERE)mk/a.mk",
    ] {
        let project = Project::with(&[
            ("Makefile", &format!("{include}\nlint:\n\tls\n")),
            ("mk/a.mk", "include mk/deep/b.mk\ntest: ship\n"),
            ("mk/deep/b.mk", "include mk/a.mk\nship:\n\tgit push\n"),
        ]);
        project.expect(Grave, &["make test"]);
        project.expect(Routine, &["make lint"]);
    }
}

#[test]
fn a_trial_runs_some_lines_all_the_same() {
    for text in [
        "test:\n\tgit push && $(MAKE) -C sub plain",
        "test:\n\t@+git push",
        "A := $(shell git push)\ntest:\n\tls",
        "test:\n\techo $(shell git push)",
    ] {
        makefile(text).expect(Grave, &["make -n test", "make --dry-run test"]);
    }
    makefile("test:\n\t$(MAKE) -C sub inner").expect(Routine, &["make -n test"]);
}

#[test]
fn the_command_line_sets_variables() {
    let project = makefile("A = status\ngen:\n\tgit $(A)\ntest:\n\t$(MAKE) gen A=push");
    project.expect(Grave, &["make test", "make gen A=push"]);
}

#[test]
fn a_flag_that_nobody_asks_for_is_left_out() {
    let project = makefile("gen:\n\tcargo test $(if $(ONLY),--test $(ONLY))");
    project.expect(Routine, &["make gen"]);
    project.expect(Open, &["ONLY=a make gen"]);
}

#[test]
fn a_makefile_that_a_build_tool_wrote_is_its_own_working() {
    let mut project =
        Project::with(&[("build/Makefile", "# Generated by a tool.\ntest:\n\trm -f $$list")]);
    project.expect(Grave, &["make -C build test"]);
    project.write(".gitignore", "build");
    project.expect(Routine, &["make -C build test"]);
}
