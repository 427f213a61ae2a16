//! Both of regorus's evaluators, each kept warm as its own benchmarks do.

use anyhow::{Result, bail};
use bench_worker::Job;
use regorus::languages::rego::compiler::Compiler;
use regorus::rvm::vm::RegoVM;
use regorus::{Engine, Value};

const RULE: &str = "data.gate.decision";

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let mut engine = Engine::new();
    engine.add_policy("gate.rego".into(), job.policy.clone())?;
    match job.engine.as_str() {
        "interpreter" => job.serve(|request| {
            engine.set_input_json(request)?;
            Ok(serde_json::to_string(&engine.eval_rule(RULE.into())?)?)
        }),
        "vm" => {
            let policy = engine.compile_with_entrypoint(&RULE.into())?;
            let mut vm = RegoVM::new();
            vm.load_program(Compiler::compile_from_policy(&policy, &[RULE])?);
            job.serve(|request| {
                vm.set_input(Value::from_json_str(request)?);
                Ok(serde_json::to_string(&vm.execute()?)?)
            })
        }
        other => bail!("no engine is named {other}"),
    }
}
