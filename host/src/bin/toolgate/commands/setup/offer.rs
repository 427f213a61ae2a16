//! The offer of the user's own agent as the judge.

use std::env;

use anyhow::Result;
use toolgate_agents::{Agent, Mode, Program};
use toolgate_local::flags::Flags;
use toolgate_local::measure::fitness;

use crate::terminal::{Consent, ask};

/// The same flags, with the agent as the judge if they name none and the user says yes.
pub fn of_judge(agent: Agent, mode: Mode, flags: &Flags) -> Result<Flags> {
    let is_wanted =
        cfg!(unix) && mode == Mode::Guard && !flags.has_judge() && flags.server.is_none();
    let Some(program) = agent.as_judge().filter(|program| is_wanted && is_on_path(*program)) else {
        return Ok(flags.clone());
    };
    let (title, tests) = (agent.title(), fitness::questions());
    let offer = format!(
        "{title} can be the judge, and settle the open calls that you would otherwise be asked about.\n\
         Each such call then costs one request of 1,000 tokens or more, against your subscription or your\n\
         API bill, and waits for the answer. Routine and grave calls cost nothing. The judge is shown\n\
         your prompts, the call and the scripts that it runs. Testing it now takes {tests} requests.\n\
         Use {title} as the judge?"
    );
    Ok(Flags { judge: (ask(&offer)? == Consent::Given).then_some(program), ..flags.clone() })
}

fn is_on_path(program: Program) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program.name()).is_file())
}
