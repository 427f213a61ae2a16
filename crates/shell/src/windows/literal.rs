//! Reads the lines of PowerShell and cmd in which nothing is computed. It knows a small part of each
//! grammar, and refuses whatever lies outside it.

use crate::Dialect;
use crate::paths::has_drive;
use crate::word::among;

const BLANKS: [char; 2] = [' ', '\t'];
const POWERSHELL_KEYWORDS: &str = "begin break catch class clean configuration continue data define do dynamicparam \
    else elseif end enum exit filter finally for foreach from function if in inlinescript param parallel process \
    return sequence switch throw trap try until using var while workflow";
const CMD_KEYWORDS: &str = "if else for rem goto";

/// One command of a line.
#[derive(Debug, Default)]
pub struct Simple {
    /// `$env:NAME = 'text'` has the words `$env:NAME` and `text`.
    pub words: Vec<Token>,
    pub redirects: Vec<Redirect>,
    /// What joins it to the next, as bash spells that: `|`, `&&`, `||` or `;`.
    pub then: &'static str,
}

/// A word without its quotes.
#[derive(Clone, Debug, Default)]
pub struct Token {
    pub text: String,
    /// Some of it stood in quotes.
    pub is_quoted: bool,
    /// PowerShell makes a list of it and the next word.
    pub has_comma: bool,
}

#[derive(Debug)]
pub struct Redirect {
    pub operator: &'static str,
    /// There is none for another stream, `$null` or `nul`.
    pub file: Option<String>,
}

/// The commands of a PowerShell or cmd line, or `None` if it is not literal.
pub fn read(line: &str, dialect: Dialect) -> Option<Vec<Simple>> {
    let is_cmd = dialect == Dialect::Cmd;
    // PowerShell takes curly quotes for quotes, and old programs take the wide one for one.
    let is_like_quote = |c: char| matches!(c, '\u{2018}'..='\u{201e}' | '\u{ff02}');
    let line = if is_cmd { line.trim_end_matches(['\r', '\n']) } else { line };
    if line.contains(is_like_quote) || line.split("\r\n").any(|piece| piece.contains('\r')) {
        return None;
    }
    // A pair of these marks a variable, in quotes too. A line with `$` was most likely meant for another shell.
    let has_pair = |mark| line.matches(mark).count() > 1;
    if is_cmd && (has_pair('%') || has_pair('!') || line.contains(['\n', '$', '`'])) {
        return None;
    }
    Reader { rest: line, is_cmd }.line()
}

struct Reader<'a> {
    rest: &'a str,
    is_cmd: bool,
}

impl<'a> Reader<'a> {
    fn line(&mut self) -> Option<Vec<Simple>> {
        let (mut all, mut has_or) = (Vec::<Simple>::new(), false);
        loop {
            self.skip_blanks()?;
            let follows = all.last().map_or(";", |last| last.then);
            if self.rest.is_empty() {
                return (follows == ";").then_some(all);
            }
            if !self.is_cmd
                && (self.take(&["\r\n", "\n"]).is_some()
                    || (follows == ";" && self.take(&[";"]).is_some()))
            {
                continue;
            }
            let simple = self.simple(follows)?;
            // To cmd, `a || b && c` is `a || (b && c)`.
            has_or = simple.then == "||" || (has_or && simple.then != ";");
            if self.is_cmd && has_or && simple.then == "&&" {
                return None;
            }
            all.push(simple);
        }
    }

    fn simple(&mut self, follows: &str) -> Option<Simple> {
        let (mut simple, mut has_dashes) = (Simple::default(), false);
        let is_setting = !self.is_cmd && self.rest.starts_with('$');
        let is_text = !self.is_cmd && self.rest.starts_with(['\'', '"', '@']);
        simple.words = if is_setting && follows == ";" {
            self.setting()?
        } else if is_text && follows != "|" {
            vec![Token { text: "Write-Output".into(), ..Token::default() }, self.word()?]
        } else {
            vec![self.program()?]
        };
        loop {
            self.skip_blanks()?;
            if let Some(then) = self.link() {
                let is_whole = simple.words.last().is_some_and(|last| !last.has_comma);
                return (is_whole && (!is_setting || then == ";"))
                    .then_some(Simple { then, ..simple });
            }
            let is_in_list = simple.words.last()?.has_comma;
            if is_setting || (is_in_list && self.rest.starts_with('-')) {
                return None;
            }
            if let Some(operator) = self.operator() {
                // PowerShell refuses a second one for a stream, and cmd heeds only the last.
                let stream =
                    |operator: &str| operator.chars().next().filter(|c| !"1>".contains(*c));
                let is_new =
                    simple.redirects.iter().all(|other| stream(other.operator) != stream(operator));
                simple.redirects.push(self.redirect(operator).filter(|_| is_new && !is_in_list)?);
            } else {
                let mut word = self.word().filter(|_| !is_text)?;
                word.has_comma = !self.is_cmd && self.take(&[","]).is_some();
                // After `--`, PowerShell cuts `-a:b` in two.
                let is_cut = !self.is_cmd && has_dashes && word.text.contains(':');
                has_dashes |= word.text == "--";
                if (word.has_comma || is_cut) && word.text.starts_with('-') {
                    return None;
                }
                simple.words.push(word);
            }
        }
    }

    fn link(&mut self) -> Option<&'static str> {
        let ends: &[_] = if self.is_cmd { &["&"] } else { &[";", "\r\n", "\n"] };
        self.take(&["&&", "||", "|"])
            .or_else(|| (self.rest.is_empty() || self.take(ends).is_some()).then_some(";"))
    }

    fn program(&mut self) -> Option<Token> {
        let is_called = !self.is_cmd && self.take(&["& "]).is_some();
        self.skip_blanks()?;
        let starts_quoted = self.rest.starts_with(['\'', '"']);
        let word = self.word().filter(|word| word.is_quoted == starts_quoted)?;
        let is_in_name = |c: char| {
            c.is_alphanumeric() || "-_./\\:~+".contains(c) || (starts_quoted && " ()".contains(c))
        };
        let name = word.text.to_ascii_lowercase();
        let is_plain =
            name.trim_start_matches(['.', '/', '\\', '~']).starts_with(char::is_alphabetic)
                && name.chars().all(is_in_name)
                && is_plain_path(&name)
                && !self.rest.starts_with(',');
        let is_special = match self.is_cmd {
            // Without quotes, a slash starts a switch.
            true => among(CMD_KEYWORDS, &name) || (name.contains('/') && !starts_quoted),
            false => !is_called && (starts_quoted || among(POWERSHELL_KEYWORDS, &name)),
        };
        (is_plain && !is_special).then_some(word)
    }

    /// `$env:NAME = 'text'`.
    fn setting(&mut self) -> Option<Vec<Token>> {
        self.take(&["$env:"])?;
        let name = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
        self.take_while(|c| BLANKS.contains(&c));
        self.take(&["="]).filter(|_| !name.is_empty())?;
        self.take_while(|c| BLANKS.contains(&c));
        let is_text = self.rest.starts_with(['\'', '"']);
        let value = self.word().filter(|_| is_text)?;
        Some(vec![Token { text: format!("$env:{name}"), ..Token::default() }, value])
    }

    fn operator(&mut self) -> Option<&'static str> {
        let own: &[_] = if self.is_cmd { &["1>&2", ">&2", "<"] } else { &["*>&1", "*>>", "*>"] };
        self.take(own).or_else(|| self.take(&["2>&1", "2>>", "2>", "1>>", "1>", ">>", ">"]))
    }

    fn redirect(&mut self, operator: &'static str) -> Option<Redirect> {
        if !operator.contains('&') {
            self.take_while(|c| BLANKS.contains(&c));
        }
        if operator.contains('&') || (!self.is_cmd && self.take(&["$null"]).is_some()) {
            return self.is_at_end_of_word().then_some(Redirect { operator, file: None });
        }
        let is_redirect = self.operator().is_some();
        let Token { text, is_quoted, .. } = self.word().filter(|_| !is_redirect)?;
        // PowerShell matches wildcards here, and cmd ends a name at a comma.
        let is_name = text.starts_with(|c: char| !c.is_ascii_digit() && !"-+".contains(c))
            && is_plain_path(&text)
            && !text.contains(['*', '?', '[', '`'])
            && (is_quoted || !text.contains([',', '=']));
        let is_void = self.is_cmd && text.eq_ignore_ascii_case("nul");
        is_name.then_some(Redirect { operator, file: (!is_void).then_some(text) })
    }

    /// Bare text, text in quotes, or the two as in `--name="a b"`.
    fn word(&mut self) -> Option<Token> {
        if !self.is_cmd && self.rest.starts_with('@') {
            return self.here_string();
        }
        let others = if self.is_cmd { "-_./\\:=+~*?%![]@,#'" } else { "-_./\\:=+~*?%![]@^" };
        let mut text = String::from(self.take_while(|c| c.is_alphanumeric() || others.contains(c)));
        let is_parameter = !self.is_cmd && text.starts_with('-') && !text.starts_with("--");
        if is_parameter {
            // PowerShell cuts `-a.b` in two, and joins `-a:` to the next word.
            let (name, value) = text.split_once(':').unwrap_or((&text, "value"));
            if name.contains(['.', '['])
                || !value.starts_with(|c: char| c.is_alphanumeric() || "./\\".contains(c))
            {
                let has_place = value.is_empty()
                    && name[1..].chars().all(|c| c.is_ascii_alphabetic())
                    && name != "-";
                text += self.take(&["$false", "$true"]).filter(|_| has_place)?;
            }
        }
        let marks: &[_] = if self.is_cmd { &["\""] } else { &["\"", "'"] };
        let may_be_quoted = text.is_empty() || (text.ends_with(['=', ':']) && !is_parameter);
        let mark = if may_be_quoted { self.take(marks) } else { None };
        if let Some(mark) = mark {
            text += &self.quoted(mark)?;
        }
        // cmd may take the digit before a `>` for the number of a stream.
        let is_stream =
            text.ends_with(|c: char| c.is_ascii_digit()) && self.rest.starts_with(['<', '>']);
        let is_word = (mark.is_some() || !text.is_empty())
            && !text.starts_with("--%")
            && !text.starts_with(']')
            && !is_stream;
        (is_word && self.is_at_end_of_word()).then_some(Token {
            text,
            is_quoted: mark.is_some(),
            has_comma: false,
        })
    }

    /// What follows the opening `mark`.
    fn quoted(&mut self, mark: &'static str) -> Option<String> {
        let mut text = String::new();
        loop {
            let piece;
            (piece, self.rest) = self.rest.split_once(mark)?;
            text += piece;
            if self.is_cmd || self.take(&[mark]).is_none() {
                break;
            }
            text += mark;
        }
        // To most programs, though not to cmd, `\"` is a quote inside a word.
        let is_active = if self.is_cmd {
            text.ends_with('\\')
        } else {
            mark == "\"" && text.contains(['$', '`'])
        };
        (!is_active).then_some(text)
    }

    fn here_string(&mut self) -> Option<Token> {
        self.take(&["@'\r\n", "@'\n"]).filter(|_| !self.rest.starts_with("'@"))?;
        let text;
        (text, self.rest) = self.rest.split_once("\n'@")?;
        let text = text.strip_suffix('\r').unwrap_or(text).into();
        self.is_at_end_of_word().then_some(Token { text, is_quoted: true, has_comma: false })
    }

    fn is_at_end_of_word(&self) -> bool {
        let ends = if self.is_cmd { " \t&|<>" } else { " \t\r\n;|," };
        self.rest.starts_with("&&")
            || self.rest.chars().next().is_none_or(|next| ends.contains(next))
    }

    /// It skips a comment too, but fails on `#requires`, which loads code.
    fn skip_blanks(&mut self) -> Option<()> {
        self.take_while(|c| BLANKS.contains(&c));
        let has_comment = !self.is_cmd && self.rest.starts_with('#');
        let comment = self.take_while(|c| has_comment && c != '\n');
        (!comment.to_ascii_lowercase().starts_with("#requires")).then_some(())
    }

    fn take(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        let starts = |choice: &&str| {
            self.rest.get(..choice.len()).is_some_and(|start| start.eq_ignore_ascii_case(choice))
        };
        let choice = choices.iter().copied().find(starts)?;
        self.rest = &self.rest[choice.len()..];
        Some(choice)
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        taken
    }
}

/// It is no path of another provider, such as `env:` or `HKLM:`, no stream of a file, and neither
/// relative to a drive's own folder nor, as `~name` is to some versions, to the home folder.
pub fn is_plain_path(text: &str) -> bool {
    let start = if has_drive(text) { 2 } else { usize::from(text.starts_with('~')) };
    let rest = &text[start..];
    !rest.contains(':') && (start == 0 || text == "~" || rest.starts_with(['/', '\\']))
}
