//! What a call would lose or give away.

super::phrases! {
    has_uncommitted_changes(file) = "{file}, which has changes that are not committed", "{file}（其中有未提交的改动）";
    is_untracked(file) = "{file}, which git does not track", "{file}（git 没有跟踪它）";
    may_be_unsaved(file) = "{file}, which may exist nowhere else", "{file}（别处可能没有副本）";
    overwrites(file) = "overwrites {file}", "会覆盖 {file}";
    removes(file) = "deletes {file}", "会删除 {file}";
    discards(file) = "discards what is in {file}", "会丢弃 {file}的内容";
    and_more_files(first, count) = "{first}, and {count} more that git cannot bring back", "{first}，以及另外 {count} 个 git 无法找回的文件";
    moves_to_its_loss(file) = "moves {file}, to where it may be overwritten or cleaned away", "会把 {file}移到可能被覆盖或清理的位置";
    disturbs_checkout(top) = "may take uncommitted work away from another checkout, {top}", "可能拿走另一个工作区 {top} 中未提交的改动";
    deletes_something() = "deletes something", "会删除某些内容";
    going_by(deed, word) = "{deed}, going by the word {word}", "从 {word} 来看{deed}";
    skips_hooks() = "skips git's hooks", "会跳过 git 钩子";

    shows_lines_of(file) = "may show lines of {file}", "可能显示 {file} 中的内容";
    stages(file) = "stages {file}", "会暂存 {file}";
    copies_out(file) = "copies out {file}", "会把 {file} 带到项目之外";
    packs(file) = "puts {file} into an archive", "会把 {file} 打包";
    sends_after_secret(name) = "{name} sends text out, and a secret has been shown in this conversation.", "{name} 会向外发送文本，而本次对话中已经出现过机密内容。";
    swaps(file) = "changes or takes away {file}", "会改动或移走 {file}";
}
