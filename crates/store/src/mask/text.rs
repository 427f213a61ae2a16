//! Finds secrets in a command line, a file's content or prose.
//!
//! A person approves what is left, so a secret never takes in a character with which a shell would
//! start another command.

use std::ops::Range;

/// How the names of secrets end, without their separators.
const NAME_ENDINGS: [&str; 15] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "credential",
    "credentials",
    "authorization",
    "cookie",
];
/// How well-known keys start. `eyJ` is a JSON web token, and `tg_` is ours.
const KEY_PREFIXES: [&str; 21] = [
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "ASIA",
    "AIza",
    "npm_",
    "pypi-",
    "hf_",
    "eyJ",
    "tg_",
];
const SHORTEST_KEY: usize = 20;
const LONGEST_NAME: usize = 64;

pub fn is_secret_name(name: &str) -> bool {
    let letters = name.bytes().rev().filter(|byte| !matches!(byte, b'_' | b'-'));
    let letters = letters.map(|byte| byte.to_ascii_lowercase());
    // Every word of a record comes here, and its last letter rules most endings out.
    let last = letters.clone().next();
    let ends_with = |ending: &&str| {
        ending.bytes().last() == last && letters.clone().take(ending.len()).eq(ending.bytes().rev())
    };
    name.len() <= LONGEST_NAME && NAME_ENDINGS.iter().any(ends_with) && !name.contains([' ', '/'])
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn is_value(byte: u8) -> bool {
    byte.is_ascii_graphic() && !b"\"'`;|&<>(){}[],\\".contains(&byte)
}

/// The end of the run of accepted bytes that starts at `start`.
fn skip(text: &str, start: usize, accept: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|byte| accept(**byte)).count()
}

/// In order, and never overlapping.
pub fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut position = 0;
    while position < text.len() {
        let start = skip(text, position, |byte| !is_word(byte));
        let end = skip(text, start, is_word);
        let known = secrets.len();
        if text[start..end].ends_with("KEY-----") && text[..start].ends_with("PRIVATE ") {
            secrets.extend(private_key_lines(text, end));
        } else {
            secrets.extend(known_key(text, start..end).or_else(|| value_after(text, start..end)));
        }
        position = secrets[known..].last().map_or(end, |secret| secret.end);
    }
    secrets
}

fn known_key(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let spelt = &text[word.clone()];
    if spelt.len() < SHORTEST_KEY {
        return None;
    }
    let body = KEY_PREFIXES.iter().find_map(|prefix| spelt.strip_prefix(prefix))?;
    // `npm_config_registry_url` is a name.
    let looks_random = body.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    let has_parts = spelt.starts_with("eyJ");
    looks_random.then(|| {
        word.start..skip(text, word.end, |byte| is_word(byte) || (has_parts && byte == b'.'))
    })
}

/// The secret that a word announces: `TOKEN=…`, `--password …`, `Bearer …`, `https://user:…@`, `-u user:…`.
fn value_after(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let past_blanks = |start| skip(text, start, |byte| b" \t\"'".contains(&byte));
    let value_at = |start| {
        let end = skip(text, start, is_value);
        // A path, a variable or the next flag says where a secret is, at most.
        (end > start && !text[start..].starts_with(['/', '~', '.', '$', '-', '=', ':']))
            .then_some(start..end)
    };
    if text[word.end..].starts_with("://") {
        let start = word.end + 3;
        let authority =
            &text[start..skip(text, start, |byte| is_value(byte) && !b"/?#".contains(&byte))];
        let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
        let start = start + user.len() + 1;
        return (!password.is_empty()).then(|| start..start + password.len());
    }
    if name == "-u" || name == "--user" {
        let colon =
            skip(text, past_blanks(word.end), |byte| is_word(byte) || b".@".contains(&byte));
        let password = text[colon..].starts_with(':').then(|| value_at(colon + 1))??;
        // `docker run -u 1000:1000` names a group.
        return text[password.clone()].parse::<u32>().is_err().then_some(password);
    }
    if name.eq_ignore_ascii_case("bearer") {
        return value_at(past_blanks(word.end)).filter(|value| value.len() >= 8);
    }
    if !is_secret_name(name) {
        return None;
    }
    let sign = past_blanks(word.end);
    let start = match text.as_bytes().get(sign)? {
        // `TOKEN= reboot` sets nothing, and runs the next word.
        b'=' if sign == word.end => skip(text, sign + 1, |byte| b"\"'".contains(&byte)),
        b'=' | b':' => past_blanks(sign + 1),
        _ if name.starts_with("--") && sign > word.end => sign,
        _ => return None,
    };
    let value = value_at(start)?;
    let value = start..quoted_phrase_end(text, start).unwrap_or(value.end);
    let is_scheme = ["bearer", "basic", "token"]
        .iter()
        .any(|scheme| text[value.clone()].eq_ignore_ascii_case(scheme));
    if is_scheme { value_at(past_blanks(value.end)) } else { Some(value) }
}

/// The closing quote of a passphrase of plain words.
fn quoted_phrase_end(text: &str, start: usize) -> Option<usize> {
    let quote = text[..start].chars().next_back().filter(|mark| ['"', '\''].contains(mark))?;
    let end = skip(text, start, |byte| is_word(byte) || b" !@#%^+,".contains(&byte));
    text[end..].starts_with(quote).then_some(end)
}

/// The base64 lines that follow the header of a PEM private key.
fn private_key_lines(text: &str, mut position: usize) -> Vec<Range<usize>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    loop {
        let mut start = skip(text, position, |byte| byte.is_ascii_whitespace());
        // In a JSON key file, the line breaks are still escaped.
        if text[start..].starts_with("\\n") {
            start += 2;
        }
        position = skip(text, start, |byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        let is_last = position > start
            && text[position..].trim_start().trim_start_matches("\\n").starts_with("-----END");
        if position - start < 40 && (!is_last || lines.is_empty()) {
            return lines;
        }
        lines.push(start..position);
    }
}
