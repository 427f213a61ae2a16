//! The code that an entry names with `!`, for a program with a grammar of its own.

use super::options::Arguments;
use super::{
    Run, compilers, databases, files, find, git, git_sweeps, invocations, languages, launchers, machines, remote, searches, sed, system, tasks, volume, wrappers,
};

macro_rules! handlers {
    ($($name:ident => $function:path,)*) => {
        #[derive(Clone, Copy)]
        pub enum Handler { $($name,)* }

        impl Handler {
            pub fn apply(self, run: &mut Run, arguments: &Arguments) {
                match self { $(Self::$name => $function(run, arguments),)* }
            }
        }
    };
}

handlers! {
    Ack => searches::ack,
    Agent => wrappers::agent,
    Awk => languages::awk,
    Branch => git::branch,
    Checkout => git::checkout,
    Chmod => files::chmod,
    Cloud => machines::cloud,
    Commit => git::commit,
    Compare => searches::compare,
    Compiler => compilers::c_flags,
    Compose => machines::compose,
    Config => git::config,
    Container => machines::container,
    Copy => files::copy,
    Curl => remote::curl,
    Current => git::write_current,
    Date => system::date,
    Dd => volume::dd,
    Dirname => files::dirname,
    Env => wrappers::env,
    Fd => launchers::fd,
    Fetch => git::fetch,
    Find => find::find,
    Gh => remote::gh,
    GhApi => remote::gh_api,
    GhPost => remote::gh_post,
    GitAdd => git_sweeps::add,
    GitDiff => git_sweeps::diff,
    GitGrep => searches::git_grep,
    GitLog => git_sweeps::log,
    GitStatus => git_sweeps::status,
    Go => compilers::go_flags,
    GoEnv => compilers::go_env,
    GoRun => compilers::go_run,
    Grep => searches::grep,
    Interpreter => wrappers::interpreter,
    Jq => languages::jq,
    Just => invocations::just,
    Kill => system::kill,
    KillPort => system::kill_port,
    Kubectl => machines::kubectl,
    Listed => git::listed,
    Lsof => system::lsof,
    Make => invocations::make,
    Merge => git::merge,
    Mise => launchers::mise,
    MiseRun => tasks::mise_run,
    Mktemp => files::mktemp,
    Mongo => databases::mongo,
    Nix => launchers::nix,
    Nx => tasks::nx,
    PackageScript => invocations::package_script,
    PackageScripts => invocations::package_scripts,
    Prefixed => system::prefixed,
    Printenv => system::printenv,
    Printf => languages::printf,
    Ps => system::ps,
    Push => git::push,
    Rebase => git::rebase,
    Redis => databases::redis,
    Registry => remote::registry,
    RemoteUrls => git_sweeps::remote_urls,
    Reset => git::reset,
    Rg => searches::rg,
    Rsync => remote::rsync,
    Rtk => launchers::rtk,
    RustcFlags => compilers::rustc_flags,
    Sed => sed::sed,
    Seq => volume::seq,
    Shell => wrappers::shell,
    Shuf => volume::shuf,
    Size => volume::size,
    Source => wrappers::source,
    SqlClient => databases::sql_client,
    Sqlite => databases::sqlite,
    Ssh => machines::ssh,
    Stash => git::stash,
    SwitchUnknown => git::switch_unknown,
    Tag => git::tag,
    Tar => files::tar,
    Test => files::test,
    UnknownBranch => git::write_unknown,
    Wget => remote::wget,
    Xargs => wrappers::xargs,
    Yes => volume::yes,
    Yq => languages::yq,
}
