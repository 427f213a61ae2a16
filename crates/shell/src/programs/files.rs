//! `cp`, `mv` and `test`, whose operands mean different things by their place.

use super::Call;
use super::options::Arguments;
use super::roles::Role;
use crate::word::{Word, among};
use crate::{Access, Effect, paths};

pub fn copy(call: &mut Call, arguments: &Arguments) {
    let moves = arguments.entry.key.ends_with("mv");
    let access =
        if moves || arguments.marked("recursive") { Access::WriteTree } else { Access::Write };
    let (target, sources) = match arguments.values("-t --target-directory").last() {
        Some(target) => (target, &arguments.operands[..]),
        None => match arguments.operands.split_last() {
            Some(split) => split,
            None => return,
        },
    };
    if target.splits || !arguments.overflow.is_empty() {
        call.report.opaque("the target may be several files");
    }
    if sources.iter().any(|source| source.is("/dev/null")) {
        call.report.effect(Effect::Delete);
    }
    // Copying into `.` or `dir/` changes nothing but the names below.
    let is_folder = (target.text.ends_with('/') || target.is("."))
        && !arguments.has("-T --no-target-directory");
    let may_be_made = access == Access::WriteTree && !target.is(".") && !target.is("./");
    call.report.path(target, if is_folder && !may_be_made { Access::Enter } else { access });
    for source in sources {
        call.apply_role(Role::Path(if moves { Access::WriteTree } else { Access::Read }), source);
        let inside =
            format!("{}/{}", target.text.trim_end_matches('/'), paths::file_name(&source.text));
        if !paths::is_stream(&target.text) {
            call.report.path(
                &Word { glob: source.glob || target.glob, ..source.with_text(inside) },
                access,
            );
        }
    }
}

pub fn test(call: &mut Call, arguments: &Arguments) {
    const FILE_TESTS: &str = "-a -b -c -d -e -f -g -h -k -p -r -s -u -w -x -G -L -N -O -S";
    const FILE_COMPARISONS: &str = "-nt -ot -ef";
    const AFTER_OPERAND: &str = "] = == != < > -eq -ne -lt -le -gt -ge -a -o )";
    let words = &arguments.operands;
    for (index, word) in words.iter().enumerate() {
        let before = index.checked_sub(1).map_or("", |index| &words[index].text);
        let after = words.get(index + 1).map_or("]", |word| &word.text);
        // `-v 'a[$(…)]'` runs the substitution.
        if word.is("-v")
            || word.spills()
            || (word.dashed && word.splits)
            || (word.may_inject() && !among(AFTER_OPERAND, after))
        {
            call.report.opaque("a test of a variable may run commands");
        }
        let is_file = (among(FILE_TESTS, before)
            && !word.text.starts_with('-')
            && (before != "-a" || index == 1))
            || among(FILE_COMPARISONS, before)
            || among(FILE_COMPARISONS, after);
        if is_file || (word.glob && word.splits) {
            call.report.path(word, Access::List);
        }
    }
}

/// Only making files executable is an ordinary edit.
pub fn chmod(call: &mut Call, arguments: &Arguments) {
    let mode = arguments.operands.first().map_or("", |mode| &mode.text);
    if !among("+x u+x a+x ug+x 755 0755 644 0644", mode) {
        call.report.unknown("mode", mode);
    }
}

/// Only listing an archive is followed: its members may be written anywhere.
pub fn tar(call: &mut Call, arguments: &Arguments) {
    let mut archives: Vec<_> = arguments.values("-f --file").collect();
    match &arguments.operands[..] {
        [letters, archive]
            if among("tf tvf tzf tzvf tvzf tjf tJf", &letters.text) && !archive.splits =>
        {
            call.report.path(archive, Access::Read);
            archives.push(archive);
        }
        [] if arguments.has("-t --list") => {}
        _ => call.report.opaque("the files of an archive cannot be known"),
    }
    if archives.iter().any(|archive| archive.text.contains(':') && !paths::has_drive(&archive.text))
    {
        call.report.effect(crate::Effect::Network);
    }
}
