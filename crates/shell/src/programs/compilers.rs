//! Flags that compilers hand on to other programs. Any of them could name a linker or a plugin.

use super::Run;
use super::options::Arguments;
use crate::word::{Word, among};
use crate::{Access, Effect};

fn require<'a>(
    run: &mut Run,
    mut words: impl Iterator<Item = &'a Word>,
    harmless: fn(&str) -> bool,
) {
    if !words.all(|word| word.exact().is_some_and(harmless)) {
        run.report.effect(Effect::RunsCode);
    }
}

/// After `--`, only lint levels and rustfmt's check are harmless.
pub fn rustc_flags(run: &mut Run, arguments: &Arguments) {
    require(
        run,
        arguments.operands.iter().filter(|word| word.text.starts_with(['-', '@'])),
        |flag| {
            let harmless =
                ["-D", "-W", "-A", "-F", "--deny", "--warn", "--allow", "--check", "--no-deps"];
            harmless.iter().any(|start| flag.starts_with(start))
        },
    );
}

/// A proxy's URL may hold a token.
pub fn go_env(run: &mut Run, arguments: &Arguments) {
    let is_secret =
        |name: &Word| name.exact().is_none_or(|name| among("GOPROXY GOAUTH GOSUMDB", name));
    if arguments.operands.is_empty() || arguments.operands.iter().any(is_secret) {
        run.report.effect(Effect::Secrets);
    }
}

pub fn go_flags(run: &mut Run, arguments: &Arguments) {
    // `module@version` is looked up.
    if arguments.operands.iter().any(|word| word.text.contains('@')) {
        run.report.effect(Effect::Network);
    }
    require(run, arguments.values("-ldflags -gcflags"), |flags| {
        let is_flag = |word: &&str| word.starts_with(['-', '@', '"', '\'']) || word.contains("=-");
        flags
            .split_ascii_whitespace()
            .filter(is_flag)
            .all(|flag| among("-s -w -X -m -N -l all=-N", flag))
    });
}

/// `-Wl,…` and `-fplugin=…` carry a value, unlike warnings and most features.
pub fn c_flags(run: &mut Run, arguments: &Arguments) {
    require(run, arguments.values("-W -f"), |name| {
        name.starts_with("sanitize=") || name.starts_with("error=") || !name.contains([',', '='])
    });
}

/// `go run` takes a package, or its files, and then the program's own arguments.
pub fn go_run(run: &mut Run, arguments: &Arguments) {
    for (index, word) in arguments.operands.iter().enumerate() {
        if index == 0 || word.text.ends_with(".go") {
            run.report.path(word, Access::Read);
            // `module@version` is fetched.
            if word.text.contains('@') {
                run.report.effect(Effect::RunsCode);
            }
        }
    }
}
