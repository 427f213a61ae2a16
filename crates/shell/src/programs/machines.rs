//! Programs that work on a cluster, a cloud account, a container or another machine.

use super::options::Arguments;
use super::remote::{loopback_port, target_of};
use super::table::List;
use super::{Run, signs};
use crate::word::{ANY, HOME, Origin, START, Word, among, quoted};
use crate::{Access, Command, Effect, Errand, Expansion, Extent, Reading, names};

const CLUSTER_FLAGS: &str =
    "--context --kube-context --kubeconfig --cluster --user -s --server --kube-apiserver --as";
const LONGEST_LINE: usize = 4096;

pub fn kubectl(run: &mut Run, arguments: &Arguments) {
    let words = &run.report.command.words;
    // A raw path may be encoded, and a file may name any resource.
    let may_be_secret = |word: &String| {
        word.to_ascii_lowercase().contains("secret") || word.contains('%') || word == "--raw"
    };
    if words.iter().any(may_be_secret) {
        run.report.effect(Effect::Secrets);
    }
    let names_files = arguments.has("-f --filename -k --kustomize") && !is_log(arguments);
    if !names_files && arguments.operands.iter().all(|word| !word.text.contains(ANY)) {
        run.report.command.errand = target_of(arguments, CLUSTER_FLAGS, &[]).map(Errand::Read);
    }
}

fn is_log(arguments: &Arguments) -> bool {
    arguments.entry.key.ends_with("logs")
}

/// `aws`, `gcloud` and their like name a thing, and then what to do with it.
pub fn cloud(run: &mut Run, arguments: &Arguments) {
    let (mut target, mut leading) = (vec![arguments.entry.program().to_owned()], Vec::new());
    let (mut words, mut has_ended) = (arguments.operands.iter(), false);
    while let Some(word) = words.next() {
        let flag = word.text.split('=').next().unwrap_or_default();
        let is_target = List::CloudTargets.holds(flag);
        if is_target || among("--region --output", flag) {
            let value = (flag == word.text).then(|| words.next()).flatten();
            target.extend([word].into_iter().chain(value).filter(|_| is_target).map(quoted));
        } else if flag.starts_with('-') {
            has_ended = true;
        } else if !has_ended {
            leading.push(word.text.as_str());
        }
    }
    let starts_with = |list: List, text: &str| list.holds(text.split('-').next().unwrap_or(text));
    // Where the verb comes second, as in `aws logs delete-log-group`, the first word is a service.
    let first = usize::from(arguments.entry.program() == "aws");
    let mut verbs = leading.iter().enumerate().skip(first).take(if first == 1 { 1 } else { 5 });
    let verb = verbs.rfind(|(_, text)| starts_with(List::CloudReads, text)).map(|(at, _)| at);
    let is_deed = |text: &&str| {
        starts_with(List::GraveWords, text)
            || (starts_with(List::ChangingWords, text) && !among("run sql", text))
    };
    let is_known = arguments.operands.iter().all(|word| word.exact().is_some());
    // Past the verb stands at most the name of what is read.
    let reads = verb.is_some_and(|verb| {
        !leading.iter().skip(first).any(is_deed)
            && leading.len() <= verb + 2
            && !leading.contains(&"get-object")
    });
    let mut texts = arguments.operands.iter().map(|word| word.text.to_ascii_lowercase());
    let asks_for_help = arguments.operands.len() == leading.len() + 1
        && arguments.operands.last().is_some_and(|last| last.is("--help"));
    if asks_for_help {
        run.report.command.errand = Some(Errand::Read(target.join(" ")));
    } else if reads && texts.any(|text| List::CloudSecrets.holds(&text)) {
        run.report.effect(Effect::Secrets);
    } else if reads && is_known {
        run.report.command.errand = Some(Errand::Read(target.join(" ")));
    } else if is_known && signs::is_trial(&arguments.operands) && !leading.contains(&"run") {
        run.report.command.errand = Some(Errand::Single);
    } else {
        run.report.effect(Effect::Publish);
        let removes = |word: &String| among("delete rm rb remove destroy terminate purge", word);
        if leading.iter().any(|text| names::words_in(text).iter().any(removes)) {
            run.report.effect(Effect::Delete);
        }
    }
}

pub fn ssh(run: &mut Run, arguments: &Arguments) {
    let is_harmless = |option: &Word| {
        let name = option.text.split(['=', ' ']).next().unwrap_or_default();
        List::HarmlessSshOptions.holds(&name.to_ascii_lowercase())
    };
    let Some((host, command)) = arguments.operands.split_first() else {
        return run.report.effect(Effect::RunsCode);
    };
    let only_greets = arguments.has("-G") || (arguments.has("-T") && host.text.starts_with("git@"));
    let line = match command {
        [] if only_greets => Some(String::new()),
        [] => run.context.input.as_deref().and_then(|script| line_of(script, |w| w.text.clone())),
        _ => line_of(command, |word| word.text.clone()),
    };
    if !only_reads_there(run, line) {
        run.report.effect(Effect::Publish);
    } else if arguments.values("-o").all(is_harmless) && !run.report.has(Effect::RunsCode) {
        let host = std::slice::from_ref(host);
        run.report.command.errand = target_of(arguments, "-p -l -J", host).map(Errand::Read);
    } else {
        run.report.effect(Effect::RunsCode);
    }
}

/// `docker exec` and `docker run`. What a container does stays in it, but for what it is given.
pub fn container(run: &mut Run, arguments: &Arguments) {
    compose(run, arguments);
    for volume in arguments.values("-v --volume") {
        let source = volume.text.split(':').next().unwrap_or_default();
        if source.starts_with(['.', START]) {
            run.report.path(&volume.with_text(source), Access::Enter);
        } else if source.contains(['/', '\\', '~', HOME, ANY]) {
            run.report.effect(Effect::RunsCode);
        }
    }
    let Some((name, command)) = arguments.operands.split_first() else { return };
    let is_running = arguments.entry.key.ends_with("exec");
    let is_fed = is_running && arguments.has("-i --interactive -T");
    let line = line_of(command, quoted).map(|line| match run.context.input.as_deref() {
        Some([input]) => format!("{line} <<< {}", quoted(input)),
        _ => line,
    });
    let is_hidden = line.is_none() || (is_fed && run.context.input.is_none());
    let only_reads = only_reads_there(run, line);
    if run.report.has(Effect::RunsCode) || (is_hidden && !only_reads) {
        return run.report.effect(Effect::RunsCode);
    }
    run.report.command.errand = Some(match name.exact() {
        Some(name) if only_reads && is_running => {
            Errand::Read(format!("{} {name}", arguments.entry.key))
        }
        _ => Errand::Single,
    });
}

/// Compose fetches a file that is given by its address, and quotes one that it cannot parse.
pub fn compose(run: &mut Run, arguments: &Arguments) {
    for file in arguments.values("-f --file") {
        if file.text.contains(':') && !crate::paths::has_drive(&file.text) {
            run.report.effect(Effect::Network);
            run.report.effect(Effect::RunsCode);
        } else {
            run.report.path(file, Access::Read);
        }
    }
    // The daemon that is named may be another machine's.
    if arguments.has("-H --host --context") && run.report.command.reading.is_none() {
        run.report.effect(Effect::Publish);
    }
}

fn line_of(words: &[Word], spell: fn(&Word) -> String) -> Option<String> {
    let line = words.iter().map(spell).collect::<Vec<_>>().join(" ").replace(HOME, "~");
    let is_known = words.iter().all(|word| word.origin == Origin::Line);
    Some(line).filter(|line| is_known && !line.contains(crate::word::is_reserved))
}

/// Whether a line that runs elsewhere only reads. Its harm becomes this command's.
fn only_reads_there(run: &mut Run, line: Option<String>) -> bool {
    // A line that goes on to a third place is not followed, which bounds the work.
    let goes_on = |line: &str| {
        let words = line.split(|c: char| !c.is_alphanumeric());
        words.filter(|word| among("ssh exec run", word)).count() > 2
    };
    let Some(line) = line.filter(|line| line.len() <= LONGEST_LINE && !goes_on(line)) else {
        run.report.effect(Effect::RunsCode);
        return false;
    };
    let commands = crate::analyse(&line);
    let is_sure = |command: &&Command| command.guessed_from.is_none();
    let only_reads = commands.iter().filter(is_sure).all(only_reads);
    for command in commands.iter().filter(|command| !only_reads || is_sure(command)) {
        for effect in [Effect::Delete, Effect::Publish, Effect::Secrets] {
            if command.effects.contains(&effect) {
                run.report.effect(effect);
            }
        }
        for used in command.paths.iter().filter(|used| used.access == Access::Read) {
            // The policy knows secrets by their names, so the file is reported as if it lay here.
            let steps = used.path.split('/').filter(|step| !matches!(*step, "" | "~" | ".."));
            let path = steps.collect::<Vec<_>>().join("/");
            if path.ends_with("environ") || path.contains("shadow") {
                run.report.effect(Effect::Secrets);
            }
            run.report.path(&Word::literal(path), Access::Read);
        }
    }
    only_reads
}

fn only_reads(command: &Command) -> bool {
    let words: Vec<_> = command.words.iter().map(String::as_str).collect();
    // Nothing there can be looked up, so a pattern or a search of a folder may meet any secret.
    let is_deep = |word: &&str| {
        word.starts_with("--recursive") || (!word.starts_with("--") && word.contains(['r', 'R']))
    };
    let searches = match words.as_slice() {
        ["grep" | "egrep" | "fgrep", rest @ ..] => {
            rest.iter().filter(|word| word.starts_with('-')).any(is_deep)
        }
        [program, ..] => among("rg ag ack", program),
        [] => false,
    };
    let may_meet_secret = command.paths.iter().any(|used| {
        used.access == Access::Read
            && (searches || used.expansion != Expansion::None)
            && (used.path.contains("..")
                || !used.path.split(['/', '.']).any(|s| among("log logs", s)))
    });
    let tidies =
        |word: &&str| ["vacuum", "rotate", "flush", "setup"].iter().any(|s| word.contains(s));
    let is_reader = match words.as_slice() {
        ["systemctl", verb, ..] => {
            *verb == "status" || verb.starts_with("is-") || verb.starts_with("list-")
        }
        [program, rest @ ..] => List::MachineReaders.holds(program) && !rest.iter().any(tidies),
        [] => false,
    };
    let reads = match command.effects.as_slice() {
        [] => true,
        [Effect::Unknown | Effect::RunsCode] if is_reader => true,
        [Effect::Unknown] => command.signature.as_ref().is_some_and(|s| s.extent == Extent::Reads),
        [Effect::Network] if command.reading == Some(Reading::Web) => {
            command.urls.iter().all(|url| loopback_port(url).is_some())
        }
        [Effect::Network | Effect::RunsCode] => {
            command.reading == Some(Reading::Daemon)
                || matches!(command.errand, Some(Errand::Read(_)))
        }
        _ => false,
    };
    reads && !may_meet_secret
}
