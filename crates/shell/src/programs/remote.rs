//! Tells the requests that only read from those that send something or go to another host.

use super::options::Arguments;
use super::{Run, languages};
use crate::word::{ANY, Origin, REVISION, Word, among};
use crate::{Access, Effect, Obstacle};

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
    let is_plain = arguments.unlisted.is_empty()
        && only_gets(arguments, "-X --method")
        && arguments.values("-H --header").all(is_harmless);
    if !reads || !is_plain || sends_file {
        run.report.effect(Effect::Publish);
    }
}

fn rest_endpoint(run: &mut Run, endpoint: &Word) {
    let path = endpoint.text.split('?').next().unwrap_or_default();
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
