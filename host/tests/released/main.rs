//! What was built with a release, or written against one, works with today's code.

mod component;
#[path = "../../../tests/released/0.1.0/program.rs"]
mod first_program;
mod review_host;
#[path = "../../../tests/released/0.2.0/program.rs"]
mod second_program;
#[path = "../support/mod.rs"]
mod support;
mod wit_host;

use support::model_server::{ModelServer, Reply};

#[test]
fn a_program_written_against_the_crate_0_1_0_builds_and_passes() {
    let project = tempfile::tempdir().unwrap();
    let model = ModelServer::start([Reply::verdict("approve")]);
    first_program::main(&support::warm_cache(), project.path(), &model.url).unwrap();
}

#[test]
fn a_program_written_against_the_crate_0_2_0_builds_and_passes() {
    second_program::main(&support::SANDBOX).unwrap();
}
