//! Turns `tables/*.txt` into static data. A word that has no meaning there fails the build.

#[path = "src/programs/vocabulary.rs"]
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::{env, fs, path::Path};

use vocabulary::{Mark, Printed, WordRole};

/// A line of a table, without its indent.
struct Line {
    place: String,
    text: String,
}

impl Line {
    fn refuse(&self, why: &str) -> ! {
        panic!("{}: {why}", self.place)
    }

    /// The text before the colon, and after it.
    fn halves(&self) -> Option<(&str, &str)> {
        self.text.split_once(": ").or_else(|| Some((self.text.strip_suffix(':')?, "")))
    }
}

/// A command, a `@set` of flags or a `%list`.
struct Block {
    head: Line,
    rows: Vec<Line>,
}

impl Block {
    fn halves(&self) -> (&str, &str) {
        self.head.halves().unwrap_or_else(|| self.head.refuse("the colon is missing"))
    }
}

fn read_blocks() -> Vec<Block> {
    let mut files: Vec<_> = fs::read_dir("tables").unwrap().map(|f| f.unwrap().path()).collect();
    files.sort();
    let mut blocks: Vec<Block> = Vec::new();
    for file in files {
        for (index, raw) in fs::read_to_string(&file).unwrap().lines().enumerate() {
            let text = raw.trim();
            if text.is_empty() || ["#", "ok ", "no "].iter().any(|start| text.starts_with(start)) {
                continue;
            }
            let line =
                Line { place: format!("{}:{}", file.display(), index + 1), text: text.into() };
            match blocks.last_mut().filter(|_| raw.starts_with(' ')) {
                Some(block) => block.rows.push(line),
                None => blocks.push(Block { head: line, rows: Vec::new() }),
            }
        }
    }
    blocks
}

/// The generated code. Equal pieces become one static, which keeps the component small.
#[derive(Default)]
struct Code {
    text: String,
    statics: BTreeMap<String, usize>,
}

impl Code {
    /// A reference to a static with this value.
    fn shared(&mut self, kind: &str, value: String) -> String {
        let next = self.statics.len();
        let number = *self.statics.entry(format!("{kind} {value}")).or_insert_with(|| {
            writeln!(self.text, "static S{next}: {kind} = {value};").unwrap();
            next
        });
        format!("&S{number}")
    }

    /// An effect, handler or list that does not exist is left for the compiler to refuse.
    fn spec(&mut self, words: &str, line: &Line) -> String {
        let (own, operands) = match words.split_once("as ") {
            Some((own, operands)) => (own, Some(operands)),
            None => (words, None),
        };
        let [mut marks, mut effects, mut slots, mut names] = [const { String::new() }; 4];
        let [mut list, mut handler, mut reading, mut runs] = ["None"; 4].map(String::from);
        for word in own.split_whitespace().filter(|word| !word.starts_with('@')) {
            if let Some(name) = word.strip_prefix('+') {
                write!(names, "{name:?},").unwrap();
            } else if let Some(name) = word.strip_prefix('%') {
                list = format!("Some(List::{})", camel_case(name));
            } else if let Some(name) = word.strip_prefix('!') {
                handler = format!("Some(Handler::{})", camel_case(name));
            } else if let Some(kind) = word.strip_prefix("Network=") {
                effects += "Effect::Network,";
                reading = format!("Some(Reading::{kind})");
            } else if let Some((effect @ ("RunsCode" | "Install"), kind)) = word.split_once('=') {
                write!(effects, "Effect::{effect},").unwrap();
                runs = format!("Some(Runs::{kind})");
            } else if word.starts_with(char::is_uppercase) {
                write!(effects, "Effect::{word},").unwrap();
            } else if let Some(mark) = Mark::spelt(word) {
                write!(marks, "Mark::{mark:?},").unwrap();
            } else {
                slots += &slot(word, line);
            }
        }
        let operands = operands.map_or("None".into(), |words| {
            let slots: String = words.split_whitespace().map(|word| slot(word, line)).collect();
            format!("Some(&[{slots}])")
        });
        let value = format!(
            "Spec {{ marks: &[{marks}], effects: &[{effects}], slots: &[{slots}], \
             operands: {operands}, names: &[{names}], list: {list}, handler: {handler}, \
             reading: {reading}, runs: {runs} }}"
        );
        self.shared("Spec", value)
    }

    /// The flags and the `prints` rows of one block.
    fn rows(&mut self, block: &Block) -> String {
        let (mut flags, mut prints) = (String::new(), String::new());
        let mut seen = BTreeSet::new();
        for line in &block.rows {
            let (words, names) = line.halves().unwrap_or(("", &line.text));
            if let Some(kind) = words.strip_prefix("prints ") {
                let kind = Printed::spelt(kind).unwrap_or_else(|| line.refuse("no such output"));
                let Some((needed, allowed)) = names.split_once('/') else {
                    line.refuse("the `/` is missing")
                };
                let [needed, allowed] = [needed, allowed].map(|names| flag_names(names, line));
                write!(
                    prints,
                    "Prints {{ kind: Printed::{kind:?}, needed: &{needed:?}, allowed: &{allowed:?} }},"
                )
                .unwrap();
                continue;
            }
            let names = flag_names(names, line);
            if let Some(name) = names.iter().find(|name| !seen.insert(**name)) {
                line.refuse(&format!("`{name}` is listed twice"));
            }
            write!(flags, "Row {{ spec: {}, names: &{names:?} }},", self.spec(words, line))
                .unwrap();
        }
        self.shared("Rows", format!("Rows {{ flags: &[{flags}], prints: &[{prints}] }}"))
    }

    /// A block may add its words to several lists. Each list is a static of its own, so that a
    /// program holds only those that it reads.
    fn lists(&mut self, blocks: &[Block]) {
        let mut lists = BTreeMap::<_, String>::new();
        for block in blocks {
            let words = block.rows.iter().flat_map(|line| line.text.split_whitespace());
            for name in block.halves().0.split(' ').filter_map(|name| name.strip_prefix('%')) {
                let patterns = words.clone().map(|word| pattern(word, &block.head));
                lists.entry(camel_case(name)).or_default().extend(patterns);
            }
        }
        for (name, patterns) in lists {
            let patterns = self.shared("&[Pattern]", format!("&[{patterns}]"));
            writeln!(
                self.text,
                "#[allow(non_upper_case_globals)] impl List {{ pub const {name}: List = List({patterns}); }}"
            )
            .unwrap();
        }
    }

    fn entries(&mut self, blocks: &[Block]) {
        let mut entries = BTreeMap::new();
        for block in blocks.iter().filter(|block| !block.head.text.starts_with(['%', '@'])) {
            let (names, words) = block.halves();
            let sets = words.split_whitespace().filter(|word| word.starts_with('@')).map(|name| {
                let set = blocks.iter().find(|set| set.halves().0 == name);
                set.unwrap_or_else(|| block.head.refuse(&format!("there is no set `{name}`")))
            });
            let rows: Vec<_> = [block].into_iter().chain(sets).map(|set| self.rows(set)).collect();
            let header = self.spec(words, &block.head);
            let body = format!("Body {{ header: {header}, rows: &[{}] }}", rows.join(","));
            let body = self.shared("Body", body);
            for key in names.split(", ").flat_map(spellings) {
                if entries.insert(key.clone(), (body.clone(), &block.head)).is_some() {
                    block.head.refuse(&format!("`{key}` has two entries"));
                }
            }
        }
        self.text += "static ENTRIES: &[Entry] = &[\n";
        for (key, (body, line)) in &entries {
            if key.rsplit_once(' ').is_some_and(|(parent, _)| !entries.contains_key(parent)) {
                line.refuse(&format!("the command above `{key}` has no entry"));
            }
            writeln!(self.text, "Entry {{ key: {key:?}, body: {body} }},").unwrap();
        }
        self.text += "];\n";
    }
}

fn slot(word: &str, line: &Line) -> String {
    let name = word.trim_end_matches(['*', '.']);
    let role = WordRole::spelt(name);
    let role = role.unwrap_or_else(|| line.refuse(&format!("`{word}` is no mark or role")));
    let count = match &word[name.len()..] {
        "" => "One",
        "*" => "Many",
        "*." => "ManyOrHere",
        _ => line.refuse(&format!("`{word}` must end in `*` or `*.`")),
    };
    format!("Slot {{ role: WordRole::{role:?}, count: Count::{count} }},")
}

fn flag_names<'a>(text: &'a str, line: &Line) -> Vec<&'a str> {
    let names: Vec<_> = text.split_whitespace().collect();
    if let Some(name) = names.iter().find(|name| !name.starts_with('-')) {
        line.refuse(&format!("`{name}` is no flag"));
    }
    names
}

fn pattern(word: &str, line: &Line) -> String {
    match word.split('*').collect::<Vec<_>>()[..] {
        [whole] => format!("Pattern::Whole({whole:?}),"),
        [start, end] => format!("Pattern::Ends({start:?}, {end:?}),"),
        ["", middle, ""] => format!("Pattern::Holds({middle:?}),"),
        _ => line.refuse(&format!("`{word}` may have one `*`, or one at each end")),
    }
}

/// `go-env` is `GoEnv`.
fn camel_case(name: &str) -> String {
    name.split('-').map(|part| part[..1].to_uppercase() + &part[1..]).collect()
}

/// `git add|stage` names `git add` and `git stage`.
fn spellings(names: &str) -> Vec<String> {
    names.split(' ').fold(vec![String::new()], |starts, word| {
        let extend = |start| word.split('|').map(move |w| format!("{start} {w}").trim().into());
        starts.iter().flat_map(extend).collect()
    })
}

fn main() {
    println!("cargo::rerun-if-changed=tables");
    let (blocks, mut code) = (read_blocks(), Code::default());
    code.lists(&blocks);
    code.entries(&blocks);
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("tables.rs"), code.text).unwrap();
}
