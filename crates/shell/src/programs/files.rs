//! Programs for files whose operands or output the tables cannot describe.

use super::Run;
use super::options::Arguments;
use super::table::{Mark, WordRole};
use crate::flow::Flow;
use crate::word::{Word, among};
use crate::{Access, Among, Deed, Effect, Fate, Lacking, Obstacle, Sweep, Walk, paths};

pub fn copy(run: &mut Run, arguments: &Arguments) {
    let moves = arguments.entry.key.ends_with("mv");
    let access =
        if moves || arguments.marked(Mark::Recursive) { Access::WriteTree } else { Access::Write };
    let (target, sources) = match arguments.values("-t --target-directory").last() {
        Some(target) => (target, &arguments.operands[..]),
        None => match arguments.operands.split_last() {
            Some(split) => split,
            None => return,
        },
    };
    if target.splits || !arguments.overflow.is_empty() {
        run.report.opaque(Obstacle::SeveralTargets);
    }
    if sources.iter().any(|source| source.is("/dev/null")) {
        run.report.effect(Effect::Delete);
    }
    // The input of `yes | cp -i a b` only answers questions.
    if !sources.iter().any(|source| paths::is_stream(&source.text)) {
        run.flow = Flow::default();
    }
    let has_backslash = run.context.dialect.is_of_windows() && target.text.contains('\\');
    let slash = if has_backslash { '\\' } else { '/' };
    // Copying into `.` or `dir/` changes nothing but the names below.
    let is_folder = (target.text.ends_with(slash) || target.is("."))
        && !arguments.has("-T --no-target-directory");
    let may_be_made = access == Access::WriteTree && !target.is(".") && !target.is("./");
    // `git mv` refuses to take another file's place.
    let keeps_target = arguments.has("-n --no-clobber") && !arguments.has("-f -i --force");
    let fate = match access {
        _ if keeps_target || arguments.entry.key == "git mv" => Fate::Kept,
        Access::WriteTree if !moves => Fate::CopiedOver,
        _ => Fate::Replaced,
    };
    if is_folder {
        run.report.path(target, if may_be_made { access } else { Access::Enter });
    } else {
        let is_whole = fate == Fate::Kept || arguments.has("-T --no-target-directory");
        run.report.written_path(target, access, if is_whole { fate } else { Fate::Replaced });
    }
    for source in sources {
        if moves {
            run.report.written_path(source, Access::WriteTree, Fate::Moved);
        } else {
            run.apply_role(WordRole::Read, source);
        }
        let inside = format!(
            "{}{slash}{}",
            target.text.trim_end_matches(slash),
            paths::file_name(&source.text)
        );
        if !paths::is_stream(&target.text) {
            let inside = Word { glob: source.glob || target.glob, ..source.with_text(inside) };
            run.report.written_path(&inside, access, fate);
        }
    }
    if access == Access::WriteTree {
        run.sweep(sources, &Sweep::new(Deed::Copies, Among::Folder(Walk::default())));
    }
}

pub fn dirname(run: &mut Run, arguments: &Arguments) {
    let [path] = &arguments.operands[..] else { return };
    let Some(path) = path.exact().filter(|path| !path.starts_with('-') && !path.ends_with('/'))
    else {
        return;
    };
    let folder = match path.rsplit_once('/').map(|(folder, _)| folder.trim_end_matches('/')) {
        Some("") => "/",
        folder => folder.unwrap_or("."),
    };
    run.output = Some(vec![Word::literal(folder)]);
}

/// The template stands for the new name, and `/tmp` for whatever the temporary folder is.
pub fn mktemp(run: &mut Run, arguments: &Arguments) {
    let made = match &arguments.operands[..] {
        [] => Some("/tmp/tmp.XXXXXXXXXX".into()),
        [name] if arguments.has("-t") => {
            name.exact().filter(|name| !name.contains('/')).map(|name| format!("/tmp/{name}"))
        }
        [path] => path.exact().map(String::from),
        _ => None,
    };
    // It fails on another template, and `"$folder"/*` would then be `/*`.
    match made.filter(|made| made.ends_with("XXXXXX") && arguments.unlisted.is_empty()) {
        Some(made) => {
            let made = Word::literal(made);
            run.report.path(&made, Access::Write);
            run.output = Some(vec![made]);
        }
        None => run.report.opaque(Obstacle::ComputedPath),
    }
}

pub fn test(run: &mut Run, arguments: &Arguments) {
    const FILE_TESTS: &str = "-a -b -c -d -e -f -g -h -k -p -r -s -u -w -x -G -L -N -O -S";
    const FILE_COMPARISONS: &str = "-nt -ot -ef";
    const AFTER_OPERAND: &str = "] = == != < > -eq -ne -lt -le -gt -ge -a -o )";
    let words = &arguments.operands;
    for (index, word) in words.iter().enumerate() {
        let before = index.checked_sub(1).map_or("", |index| &words[index].text);
        let after = words.get(index + 1).map_or("]", |word| &word.text);
        // `-v 'a[$(…)]'` runs the substitution, and so does `-t` in zsh.
        if word.is("-v")
            || (before == "-t" && !word.is_number())
            || word.spills()
            || (word.dashed && word.splits)
            || (word.may_inject() && !among(AFTER_OPERAND, after))
        {
            run.report.opaque(Obstacle::VariableTest);
        }
        let is_file = (among(FILE_TESTS, before)
            && !word.text.starts_with('-')
            && (before != "-a" || index == 1))
            || among(FILE_COMPARISONS, before)
            || among(FILE_COMPARISONS, after);
        if is_file || (word.glob && word.splits) {
            run.report.path(word, Access::List);
        }
    }
}

/// The tables know only the modes that open a file to nobody new, and set no special bit.
pub fn chmod(run: &mut Run, arguments: &Arguments) {
    let mode = arguments.operands.first().map_or("", |mode| &mode.text);
    if !among("+x u+x a+x ug+x 755 0755 644 0644", mode) {
        run.report.unknown(Lacking::Mode, mode);
    }
}

/// Only listing an archive is followed: its members may be written anywhere.
pub fn tar(run: &mut Run, arguments: &Arguments) {
    let only_lists = |letters: &str| {
        let mut others = letters.chars().filter(|letter| !"vzjJ".contains(*letter));
        matches!(
            [(); 3].map(|()| others.next()),
            [Some('t'), Some('f'), None] | [Some('f'), Some('t'), None]
        )
    };
    let mut archives: Vec<_> = arguments.values("-f --file").collect();
    match &arguments.operands[..] {
        [letters, archive]
            if only_lists(&letters.text) && !archive.splits && !arguments.has("-x --extract") =>
        {
            run.report.path(archive, Access::Read);
            archives.push(archive);
        }
        [] if arguments.has("-t --list") && !arguments.has("-x --extract") => {}
        // It shows these files of the archive, and writes none.
        members @ [_, ..] if arguments.has("-O --to-stdout") && arguments.has("-x --extract") => {
            members.iter().for_each(|member| run.report.path(member, Access::Read));
        }
        operands => {
            let is_mode = |word: &Word| word.text.contains('c') && word.text.len() <= 5;
            if arguments.has("-c -r -u --create") || operands.first().is_some_and(is_mode) {
                pack(run, arguments);
            }
            run.report.opaque(Obstacle::Archive);
        }
    }
    if archives.iter().any(|archive| archive.text.contains(':') && !paths::has_drive(&archive.text))
    {
        run.report.effect(crate::Effect::Network);
    }
}

/// Any operand may be a folder that goes into the archive.
pub fn pack(run: &mut Run, arguments: &Arguments) {
    let except = arguments.values("--exclude").map(Word::shown).collect();
    let sweep = Sweep { except, ..Sweep::new(Deed::Packs, Among::Folder(Walk::default())) };
    run.sweep(&arguments.operands, &sweep);
}
