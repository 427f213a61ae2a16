//! The clients of databases: whether their statements read, add or destroy.

use super::Run;
use super::options::Arguments;
use super::remote::{is_loopback, target_of};
use super::table::List;
use crate::word::{Word, among};
use crate::{Access, Effect, Errand, Query, names, sense_of_sql};

const TARGET_FLAGS: &str =
    "-h --host -p -P --port -d -D --dbname --database -U -u --user --username -n";

/// `psql` and `mysql`.
pub fn sql_client(run: &mut Run, arguments: &Arguments) {
    let given: Vec<_> = arguments.values("-c --command -e --execute").cloned().collect();
    let lists = arguments.has("-l --list").then(Vec::new);
    let statements = Some(given).filter(|given| !given.is_empty()).or(lists);
    let statements = statements.or_else(|| run.context.input.clone());
    let sense = statements.and_then(|all| worst(&all, '\\'));
    report(run, arguments, &arguments.operands, sense);
}

pub fn redis(run: &mut Run, arguments: &Arguments) {
    let command = arguments.operands.first().map(|word| word.text.to_ascii_lowercase());
    let sense = match command.as_deref() {
        None => arguments.has("--scan").then_some(Query::Reads),
        Some(name) if List::RedisReads.holds(name) => Some(Query::Reads),
        Some(name) if List::RedisDestroys.holds(name) => Some(Query::Destroys),
        Some(name) if among("set setex hset lpush rpush sadd zadd incr", name) => {
            Some(Query::Changes)
        }
        Some(_) => None,
    };
    report(run, arguments, &[], sense);
}

/// Its statements are JavaScript, which can be searched for harm but not told to only read.
pub fn mongo(run: &mut Run, arguments: &Arguments) {
    let input = run.context.input.iter().flatten();
    let mut words = arguments.operands.iter().chain(input).flat_map(|w| names::words_in(&w.text));
    if words.any(|word| among("drop delete remove", &word)) {
        run.report.effect(Effect::Delete);
    }
}

/// Statements that come from a pipe cannot be seen, and most dot commands reach beyond the database.
pub fn sqlite(run: &mut Run, arguments: &Arguments) {
    run.report.name("database");
    let Some((file, given)) = arguments.operands.split_first() else {
        return run.report.effect(Effect::RunsCode);
    };
    let statements = if given.is_empty() { run.context.input.as_deref() } else { Some(given) };
    let reaches_out = |word: &Word| {
        let text = word.text.to_ascii_lowercase().replace(char::is_whitespace, "");
        ["file(", "edit(", "extension", "attach", "vacuum", "fsdir"]
            .iter()
            .any(|s| text.contains(s))
    };
    let sense =
        statements.filter(|all| !all.iter().any(reaches_out)).and_then(|all| worst(all, '.'));
    let only_reads = matches!(sense, Some(Query::Reads | Query::ShowsSecrets));
    run.report.path(file, if only_reads { Access::Read } else { Access::MayWrite });
    match sense {
        Some(Query::Reads) => {
            let folder = run.report.plain_folders().unwrap_or_default().join(" ");
            let place = file.exact().map(|file| crate::paths::join(&folder, file));
            let place = place.map(|place| format!("sqlite3 {}", place.trim_start_matches("./")));
            run.report.command.errand = place.map(Errand::Read);
        }
        Some(Query::Changes) => run.report.effect(Effect::Write),
        Some(Query::ShowsSecrets) => run.report.effect(Effect::Secrets),
        Some(Query::Destroys) => run.report.effect(Effect::Delete),
        None => run.report.effect(Effect::RunsCode),
    }
}

/// None if a statement is not known, or one of the client's own commands does more than show.
fn worst(statements: &[Word], own_mark: char) -> Option<Query> {
    let only_shows = |command: &str| {
        let name = command.split([' ', '+']).next().unwrap_or_default();
        let is_listing = own_mark == '\\' && name.starts_with(['d', 'l']) && name.len() <= 3;
        !command.contains([own_mark, '`', ';', '|'].as_slice())
            && (is_listing || among("tables schema indexes headers mode x conninfo", name))
    };
    let mut worst = Query::Reads;
    for statement in statements {
        let (own, sql): (Vec<_>, _) =
            statement.text.lines().map(str::trim).partition(|line| line.starts_with(own_mark));
        let sql = sql.join("\n");
        let sense = sense_of_sql(&sql);
        let is_known = statement.exact().is_some()
            && own.iter().all(|line| only_shows(&line[1..]))
            && !(own_mark == '\\' && (sql.contains('\\') || runs_program(&sql)));
        if !is_known && sense != Query::Destroys {
            return None;
        }
        worst = worst.max(sense);
    }
    Some(worst)
}

fn runs_program(sql: &str) -> bool {
    names::words_in(sql).iter().any(|word| among("program system source outfile", word))
}

fn report(run: &mut Run, arguments: &Arguments, places: &[Word], sense: Option<Query>) {
    let target = target_of(arguments, TARGET_FLAGS, places);
    let is_here = |place: &Word| match place.text.split_once("://") {
        Some((_, rest)) => {
            let address = rest.split('/').next().unwrap_or_default().rsplit('@').next();
            !rest.contains('?')
                && address.and_then(|it| it.split(':').next()).is_some_and(is_loopback)
        }
        None => !place.text.contains('='),
    };
    let is_local = arguments.values("-h --host").all(|host| is_loopback(&host.text))
        && arguments.values("-d --dbname -u").chain(places).all(is_here)
        && target.as_ref().is_some_and(|target| {
            !names::words_in(target).iter().any(|word| List::LiveSystems.holds(word))
        });
    match sense {
        Some(Query::Reads) => run.report.command.errand = target.map(Errand::Read),
        Some(Query::Changes) if is_local => run.report.command.errand = Some(Errand::Single),
        Some(Query::Changes) => run.report.effect(Effect::Publish),
        Some(Query::ShowsSecrets) => run.report.effect(Effect::Secrets),
        Some(Query::Destroys) => {
            run.report.effect(Effect::Delete);
            if !is_local {
                run.report.effect(Effect::Publish);
            }
        }
        None => run.report.effect(Effect::RunsCode),
    }
    run.report.name("database");
}
