//! What was built with release 0.1.0, or written against it, works with today's code.

mod component;
#[path = "../../../tests/released/0.1.0/program.rs"]
mod program;
#[path = "../support/mod.rs"]
mod support;
mod wit_host;

use support::model_server::{ModelServer, Reply};

#[test]
fn a_program_written_against_the_released_crate_builds_and_passes() {
    let project = tempfile::tempdir().unwrap();
    let model = ModelServer::start([Reply::verdict("approve")]);
    program::main(&support::warm_cache(), project.path(), &model.url).unwrap();
}
