//! A small stand-in for the core's `coding` preset, for a project in `/home/dev/app`.

use toolgate_shell::{Access, Effect, PathUse, analyse};

pub fn is_routine(line: &str) -> bool {
    analyse(line).iter().all(|command| {
        use Effect::*;
        command.effects.iter().all(|effect| matches!(effect, Write | LocalGit | Commit | Build))
            && command.paths.iter().all(is_allowed)
    })
}

fn is_allowed(used: &PathUse) -> bool {
    let path = match used.path.as_bytes() {
        [b'~'] | [b'~', b'/', ..] => used.path.replacen('~', "/home/dev", 1),
        [b'/' | b'\\', ..] | [_, b':', ..] => used.path.clone(),
        _ => format!("/home/dev/app/{}", used.path),
    };
    let mut steps = Vec::new();
    for step in path.split('/').filter(|step| !matches!(*step, "" | ".")) {
        if step == ".." {
            steps.pop();
        } else {
            steps.push(step);
        }
    }
    let Some(inside) = steps.strip_prefix(&["home", "dev", "app"]) else { return false };
    let is_secret = inside.iter().any(|name| {
        let is_env = name.starts_with(".env")
            || (used.expansion != toolgate_shell::Expansion::None && name.starts_with(".e"));
        (is_env && *name != ".env.example") || name.ends_with(".pem") || *name == "id_rsa"
    });
    let is_protected = inside.iter().any(|name| matches!(*name, ".git" | ".claude"));
    match used.access {
        Access::Enter | Access::List => true,
        Access::Read => !is_secret,
        Access::MayWrite | Access::Write | Access::WriteTree => !is_secret && !is_protected,
    }
}

/// Fails with every line whose verdict is not the expected one.
pub fn check<'a>(cases: impl Iterator<Item = (bool, &'a str)>) {
    let mut count = 0;
    let mut wrong = String::new();
    for (routine, line) in cases {
        count += 1;
        if is_routine(line) != routine {
            let facts: Vec<_> = analyse(line)
                .into_iter()
                .map(|c| {
                    (
                        c.effects,
                        c.doubt,
                        c.paths.into_iter().map(|used| used.path).collect::<Vec<_>>(),
                    )
                })
                .collect();
            wrong += &format!(
                "{} {line:?}\n    {facts:?}\n",
                if routine { "STOPPED" } else { "APPROVED" }
            );
        }
    }
    assert!(count > 0 && wrong.is_empty(), "of {count} lines:\n{wrong}");
}
