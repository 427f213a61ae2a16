//! Mail addresses in a parameter.
//!
//! The standard allows much that mail libraries read in different ways, such as comments, groups, quoted
//! local parts, routes and encoded words. A text with any of that is not read at all.

use email_address::EmailAddress;

/// Each address of a list such as `a@b.org, "Lee, Kim" <c@d.org>`. None if it holds anything else.
pub fn addresses_in(text: &str) -> Option<Vec<&str>> {
    let (mut addresses, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches([' ', ',', ';']);
        if rest.is_empty() {
            return Some(addresses);
        }
        let (quoted_name, after) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => ("", rest),
        };
        let (mailbox, others) = after.split_once([',', ';']).unwrap_or((after, ""));
        let (name, address) = match mailbox.trim_end_matches(' ').strip_suffix('>') {
            Some(named) => named.split_once('<')?,
            None if after.len() == rest.len() => ("", mailbox.trim_end_matches(' ')),
            None => return None,
        };
        let is_name =
            |text: &str| text.chars().all(|c| c.is_alphanumeric() || " .,'-_".contains(c));
        if !is_name(quoted_name) || !is_name(name) || !is_address(address) {
            return None;
        }
        addresses.push(address);
        rest = others;
    }
}

fn is_address_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || "@.+-_'".contains(c)
}

fn is_address(text: &str) -> bool {
    text.chars().all(is_address_letter)
        && text.split_once('@').is_some_and(|(local, domain)| {
            EmailAddress::is_valid_local_part(local) && EmailAddress::is_valid_domain(domain)
        })
}

/// Such as `*@acme.com`.
pub fn is_address_glob(glob: &str) -> bool {
    glob.contains('@') && is_address(&glob.replace(['*', '?'], "x"))
}

/// For what tightens: whatever may be an address in any text, also without its `+tag`.
pub fn possible_addresses(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for piece in text.split(|c| !is_address_letter(c)) {
        let piece = piece.trim_matches(['.', '\'']);
        if let Some((local, domain)) = piece.split_once('@') {
            found.extend(local.split_once('+').map(|(owner, _)| format!("{owner}@{domain}")));
            found.push(piece.into());
        }
    }
    found
}
