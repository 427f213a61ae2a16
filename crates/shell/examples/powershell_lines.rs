//! Prints seeded PowerShell lines that are taken for literal, each with how it is read, for
//! `cargo xtask test windows` to compare with PowerShell's own parser. The lines are never run.

use toolgate_shell::Dialect;
use toolgate_shell::literal::{Simple, read};

const LINES: usize = 20_000;

#[rustfmt::skip]
const STARTS: &[&str] = &[
    "git", "Get-Content", "rm", "dotnet.exe", r".\a.ps1", r"..\b\c", r".venv\Scripts\pytest", r"C:\a\b.exe", "/bin/ls", r"~\a",
    r"& 'C:\a b\c.exe'", "& git", "& \"a\"", "'text'", "\"a b\"", "@'\na $b\n'@", "$env:CI='1'", "$Env:a_b = \"x y\"", "é",
    "if", "exit", "foreach", "data", "using", "a+b", "a-b", "7z", "1", ".", "cd..", "hidden", "static", "base", "default",
    "public", "private", "interface", "namespace", "module", "command", "assembly", "type", "configuration",
];
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "a", "src/a.py", r"src\*.cs", r"C:\Users\dev", "-r", "-Path", "-Path:a", "-Confirm:$false", "-p:A=b", "-a.b", "-a=b", "-a:",
    "--name=a.b", "--name=\"a b\"", "a='b c'", "--", "-", "-5", "1", "1kb", "0x10", "1.10", "1..3", "'a b'", "'it''s'", "\"a\"\"b\"",
    "''", "\"'\"", "'\"$a`'", "a,b", "a, 'b'", "HEAD~1", "HEAD^", "a@1", "[a]", "a[0]", "!a", "%", "?", "*", "+1", "=", ":a", "~",
    "https://a.example/?b=1", "文件.txt", "'文，件'", "@'\r\n'a'\r\n'@", "> a", ">a", ">> 'a b'", "2>&1", "2>$null", "*> a", "*>&1", "1> a",
    "2>> a", "# a; b",
];
const LINKS: &[&str] =
    &["; ", ";", " | ", "|", " && ", "&&", " || ", "\n", "\r\n", " |\n", " &&\n", ";;", "\n\n"];
/// Each is put in at any place, to find where the two readers part.
#[rustfmt::skip]
const NOISE: &[&str] = &[
    " ", "\t", "\n", "\r", "'", "\"", "`", "$", "$a", "@", "#", "<#", "#>", "&", "|", ";", ",", "(", ")", "{", "}", "[", "]", "<", ">", "-",
    "--%", ".", ":", "::", "=", "+", "*", "/", "\\", "%", "!", "?", "^", "~", "1", "2", "_", "\u{2013}", "\u{2018}", "\u{201d}", "\u{a0}",
    "\u{2028}", "\u{3000}", "\u{b2}", "\u{345}", "#requires -Modules a\n",
];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        for index in 0..=self.below(3) {
            line.extend([if index > 0 { self.pick(LINKS) } else { "" }, self.pick(STARTS)]);
            (0..self.below(4)).for_each(|_| line.extend([" ", self.pick(WORDS)]));
        }
        for _ in 0..self.below(4) {
            let place = line.floor_char_boundary(self.below(line.len() + 1));
            line.insert_str(place, self.pick(NOISE));
        }
        line
    }
}

/// `crates/xtask/src/windows.ps1` writes the same from PowerShell's syntax tree.
fn reading(Simple { words, redirects, then }: &Simple) -> String {
    let words = words.iter().map(|word| {
        let (quote, comma) =
            (if word.is_quoted { "q" } else { "" }, if word.has_comma { "," } else { "" });
        format!("{quote}<{}>{comma} ", word.text)
    });
    let redirects = redirects.iter().map(|one| {
        format!(
            "{}<{}> ",
            one.operator.trim_start_matches('1'),
            one.file.as_deref().unwrap_or_default()
        )
    });
    // PowerShell sorts them by their stream.
    let mut redirects: Vec<_> = redirects.collect();
    redirects.sort_by_key(|text| "*>2".find(&text[..1]));
    words.chain(redirects).chain([format!("{then} ")]).collect()
}

fn main() {
    let hex = |text: &str| text.bytes().map(|byte| format!("{byte:02x}")).collect::<String>();
    let count =
        std::env::args().nth(1).map_or(LINES, |count| count.parse().expect("a number of lines"));
    let mut random = Random(1);
    let lines = std::iter::repeat_with(|| random.line());
    for (commands, line) in
        lines.filter_map(|line| Some((read(&line, Dialect::PowerShell)?, line))).take(count)
    {
        println!("{} {}", hex(&line), hex(&commands.iter().map(reading).collect::<String>()));
    }
}
