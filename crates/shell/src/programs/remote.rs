//! Tells the requests that only read from those that send something or go to another host.

use super::options::Arguments;
use super::table::List;
use super::{Run, languages};
use crate::word::{ANY, Origin, REVISION, Word, among, is_reserved, quoted};
use crate::{Access, Effect, Errand, Obstacle};

pub(super) fn is_loopback(host: &str) -> bool {
    among("localhost 127.0.0.1 0.0.0.0 [::1] ::1", host)
}

/// The port of a web address on this machine.
pub fn loopback_port(url: &str) -> Option<u16> {
    let (rest, usual) = match url.strip_prefix("https://") {
        Some(rest) => (rest, 443),
        None => (url.strip_prefix("http://").unwrap_or(url), 80),
    };
    let address = rest.split(['/', '?', '#']).next()?;
    match address.rsplit_once(':') {
        Some((host, port)) if is_loopback(host) => port.parse().ok(),
        _ => is_loopback(address).then_some(usual),
    }
}

/// The program, with those of its flags and operands that choose what it works on. None if one is computed.
pub(super) fn target_of(arguments: &Arguments, flags: &str, places: &[Word]) -> Option<String> {
    let mut words = vec![arguments.entry.program().to_owned()];
    let known = |word: &Word| Some(quoted(word)).filter(|text| !text.contains(is_reserved));
    for flag in flags.split(' ') {
        for value in arguments.values(flag) {
            words.extend([flag.into(), known(value)?]);
        }
    }
    words.extend(places.iter().map(known).collect::<Option<Vec<_>>>()?);
    Some(words.join(" "))
}

/// Withdraws what the tables say of the command's use of the network, unless this holds.
fn require(run: &mut Run, holds: bool) {
    if !holds {
        run.report.effect(Effect::Network);
    }
}

fn is_written_out(word: &Word) -> bool {
    word.origin == Origin::Line && !word.text.contains([ANY, REVISION])
}

fn only_gets(arguments: &Arguments, flags: &str) -> bool {
    arguments.values(flags).all(|method| method.is("GET") || method.is("HEAD"))
}

/// A header or a format may come from a file, and a URL may name one.
pub fn curl(run: &mut Run, arguments: &Arguments) {
    for value in arguments.values("-H --header -w --write-out") {
        if let Some(file) = value.text.strip_prefix('@') {
            run.report.path(&value.with_text(file), Access::Read);
        } else if value.text.contains("%output") {
            run.report.opaque(Obstacle::FormatWrites);
        }
    }
    let has_other_scheme = |url: &Word| {
        url.text.split_once(":/").is_some_and(|(scheme, _)| !among("http https", scheme))
    };
    if arguments.operands.iter().any(has_other_scheme) {
        run.report.effect(Effect::Opaque);
    }
    if !only_gets(arguments, "-X --request") {
        run.report.effect(Effect::Publish);
    }
    web(run, arguments);
    let ports: Option<Vec<_>> =
        arguments.operands.iter().map(|url| loopback_port(&url.text)).collect();
    run.report.command.errand = ports.filter(|ports| !ports.is_empty()).map(Errand::Request);
}

/// Without `-O`, the server has a say in the name of the file that is written.
pub fn wget(run: &mut Run, arguments: &Arguments) {
    require(run, arguments.has("-O --output-document --spider"));
    web(run, arguments);
}

fn web(run: &mut Run, arguments: &Arguments) {
    for url in &arguments.operands {
        let address = url.text.strip_prefix("http://").or(url.text.strip_prefix("https://"));
        let host = address.unwrap_or(&url.text).split(['/', '?', '#']).next().unwrap_or_default();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-_:".contains(c);
        // With no scheme, curl guesses one from the host's name, and wget takes `host:path` for FTP.
        let is_http = address.is_some()
            || (!among("ftp dict ldap imap smtp pop3", first_label(&host.to_ascii_lowercase()))
                && host.split_once(':').is_none_or(|(_, port)| port.parse::<u16>().is_ok()));
        let is_web = is_http
            && url.written.is_none()
            && !host.is_empty()
            && host.trim_start_matches("[::1]").chars().all(is_plain);
        if is_web && address.is_none() {
            run.report.command.urls.push(format!("http://{}", url.shown()));
        }
        require(run, is_web);
    }
    // Many servers let a header or a parameter stand for another method.
    let changes_method = |word: &Word| {
        let text = word.text.to_ascii_lowercase();
        text.contains("-method") || text.contains("_method=")
    };
    let is_sent_as_written =
        |word: &Word| is_written_out(word) && !word.text.starts_with('@') && !changes_method(word);
    let mut words =
        arguments.flags.iter().flat_map(|given| &given.values).chain(&arguments.operands);
    require(run, !arguments.operands.is_empty() && words.all(is_sent_as_written));
}

fn first_label(host: &str) -> &str {
    host.split('.').next().unwrap_or(host)
}

/// A package may also be given as a URL, a folder or a git repository, whose scripts then run.
pub fn registry(run: &mut Run, arguments: &Arguments) {
    let is_package = |text: &str| {
        !text.contains([':', '\\'])
            && !text.starts_with('.')
            && !text.contains("@.")
            && text.matches('/').count() == usize::from(text.starts_with('@'))
    };
    require(run, arguments.operands.iter().all(|word| word.exact().is_some_and(is_package)));
}

/// A repository or a URL may name any host.
pub fn gh(run: &mut Run, arguments: &Arguments) {
    arguments.values("-q --jq").for_each(|filter| languages::jq_filter(run, Some(filter)));
    let takes_repository = arguments.entry.key.starts_with("gh repo");
    let is_url = |word: &&Word| word.text.contains("://");
    let operands = arguments.operands.iter().filter(|word| takes_repository || is_url(word));
    let stays = |word: &Word| {
        word.text.starts_with("https://github.com/")
            || (is_written_out(word)
                && !word.text.contains(':')
                && word.text.trim_start_matches("github.com/").matches('/').count() < 2)
    };
    require(run, arguments.values("-R --repo").chain(operands).all(stays));
}

/// Opening, editing or commenting. An approval may let a change be merged, so it is none of these.
pub fn gh_post(run: &mut Run, arguments: &Arguments) {
    let urls = arguments.operands.iter().filter(|word| word.text.contains("://"));
    let of_url = |url: &Word| {
        let path = url.exact()?.strip_prefix("https://github.com/")?;
        Some(path.split('/').take(2).collect::<Vec<_>>().join("/"))
    };
    let named = arguments.values("-R --repo").map(|word| word.exact().map(String::from));
    let mut repositories: Vec<_> = named.chain(urls.map(of_url)).collect();
    repositories.dedup();
    let is_plain = arguments.unlisted.is_empty()
        && !arguments.has("--approve")
        && !(arguments.entry.key.ends_with("review") && arguments.has("-a"));
    let repository = match repositories.as_slice() {
        [] if is_plain => None,
        [Some(name)] if is_plain => Some(name.clone()),
        _ => return,
    };
    run.report.command.errand = Some(Errand::Post { kind: arguments.entry.key.into(), repository });
}

/// The same through the API, for a comment or a new text.
fn api_post(arguments: &Arguments) -> Option<Errand> {
    let [endpoint] = arguments.operands.as_slice() else { return None };
    if endpoint.is("graphql") {
        let mut documents =
            arguments.values(FIELDS).filter(|field| field.text.starts_with("query"));
        let text = documents.next().filter(|_| documents.next().is_none())?.exact()?;
        let text = text.to_ascii_lowercase();
        // Each mutation takes an `input`, so its name stands before a parenthesis.
        let calls = text.split_once('{')?.1.rsplit('(').skip(1);
        let mut names = calls.map(|call| call.trim_end().rsplit([' ', '\n', '{', ':', '}']).next());
        return names
            .all(|name| name.is_some_and(|name| List::ForgeMutations.holds(name)))
            .then_some(Errand::Single);
    }
    let steps: Vec<_> = endpoint.exact()?.trim_start_matches('/').split('/').collect();
    let ["repos", owner, name, "issues" | "pulls", rest @ ..] = steps.as_slice() else {
        return None;
    };
    let is_known = |step: &&str| among("comments replies", step) || step.parse::<u64>().is_ok();
    let is_comment = rest.contains(&"comments")
        && rest.iter().all(is_known)
        && arguments.values("-X --method").all(|method| method.is("POST") || method.is("PATCH"));
    let is_prose =
        |field: &Word| field.text.starts_with("body=") || field.text.starts_with("title=");
    let is_edit = rest.len() == 1
        && rest.iter().all(is_known)
        && arguments.values("-X --method").all(|method| method.is("PATCH"))
        && arguments.values(FIELDS).all(is_prose);
    let kind = if is_comment { "gh pr comment" } else { "gh pr edit" }.into();
    let repository = (*owner != "{owner}").then(|| format!("{owner}/{name}"));
    (is_comment || is_edit).then_some(Errand::Post { kind, repository })
}

const FIELDS: &str = "-f --raw-field -F --field";

/// Fields turn a request into a POST, unless a method is given.
pub fn gh_api(run: &mut Run, arguments: &Arguments) {
    gh(run, arguments);
    let mut sends_file = arguments.has("--input");
    for field in arguments.values("-F --field") {
        let value = field.text.split_once('=').map_or(&*field.text, |(_, value)| value);
        sends_file |= value.starts_with(['@', ANY]);
        if let Some(file) = value.strip_prefix('@').filter(|file| *file != "-") {
            run.report.path(&field.with_text(file), Access::Read);
        }
    }
    let is_harmless = |header: &Word| {
        let name = header.text.split(':').next().unwrap_or_default().to_ascii_lowercase();
        among("accept x-github-api-version", &name)
    };
    let reads = match &arguments.operands[..] {
        [endpoint] if endpoint.is("graphql") => only_queries(arguments),
        [endpoint] => {
            rest_endpoint(run, endpoint);
            !endpoint.text.contains("graphql")
                && (arguments.has("-X --method") || !arguments.has(FIELDS))
        }
        _ => false,
    };
    let is_plain =
        arguments.unlisted.is_empty() && arguments.values("-H --header").all(is_harmless);
    if !reads || !is_plain || !only_gets(arguments, "-X --method") || sends_file {
        run.report.effect(Effect::Publish);
        run.report.here(Access::Enter);
        run.report.command.errand =
            api_post(arguments).filter(|_| is_plain && !arguments.has("--input"));
    }
}

fn rest_endpoint(run: &mut Run, endpoint: &Word) {
    let path = endpoint.text.split('?').next().unwrap_or_default();
    let path = path.replace("%2F", "/").replace("%2f", "/").replace("%20", " ");
    // The server decodes the rest too, and it may spell any name.
    if path.contains('%') && !path.contains("/compare/") && !path.contains("/labels/") {
        run.report.effect(Effect::Secrets);
    }
    require(run, !path.split('/').next().unwrap_or_default().contains([':', ANY]));
    match path.split_once("/contents/") {
        // It shows a file of a repository, as `git show` does.
        Some((_, file)) => run.report.path(&Word::literal(file), Access::Read),
        None if path
            .split('/')
            .any(|step| among("secrets secret-scanning variables hooks", step)) =>
        {
            run.report.effect(Effect::Secrets);
        }
        None => {}
    }
}

/// Whether the GraphQL document is written out, and holds no mutation.
fn only_queries(arguments: &Arguments) -> bool {
    let is_document = |field: &&Word| field.text.starts_with("query");
    let has_name =
        |field: &Word| field.text.split('=').next().is_some_and(|name| !name.contains(ANY));
    // `-F` fills placeholders in, so its text is not all that is sent.
    arguments.values(FIELDS).all(has_name)
        && !arguments.values("-F --field").any(|field| is_document(&field))
        && arguments.values(FIELDS).filter(is_document).all(|document| {
            is_written_out(document) && !document.text.to_ascii_lowercase().contains("mutation")
        })
}

/// It reaches another machine only by an operand such as `host:folder`.
pub fn rsync(run: &mut Run, arguments: &Arguments) {
    let is_local = |word: &Word| !word.text.contains([':', crate::word::ANY]);
    if !arguments.operands.iter().all(is_local) {
        run.report.effect(Effect::Publish);
    }
}
