//! How a note was read, and what it says of a call.

super::phrases! {
    // A reading. `calls` is such as "edits in `src`".
    are_denied(calls) = "{calls} are denied.", "禁止{calls}。";
    are_denied_unless(calls, needs) = "{calls} are denied unless {needs}.", "禁止{calls}，除非{needs}。";
    are_asked_about(calls) = "you are asked about {calls}.", "{calls}须先询问你。";
    are_allowed(calls) = "{calls} are approved, unless another check objects.", "放行{calls}，除非其他检查有异议。";
    are_judged(calls) = "{calls} go to the judge, or to you if there is none.", "{calls}交由评审模型决定；没有评审模型时询问你。";
    is_a_reminder() = "It is a reminder, which neither stops nor allows a call.", "这是一条提醒，不阻止也不放行任何调用。";
    is_not_understood(text) = "toolgate does not understand this part: “{text}”.", "规则无法理解：“{text}”。";
    is_left_to_judge() = "So every call but a local read goes to the judge, or to you if there is none. So does a read of a file or page that the note names.", "因此，除本地读取外的所有调用都交由评审模型决定；没有评审模型时询问你。读取备注中提到的文件或页面也是如此。";
    has_no_date() = "Nothing says when it was written, so it holds until it is lifted.", "无法得知它写于何时，因此在撤销前一直有效。";
    and_also(before, next) = "{before} and {next}", "{before}、{next}";
    or_else(before, next) = "{before} or {next}", "{before} 或 {next}";
    all_calls() = "all calls", "所有调用";
    all_but_reads() = "all calls but local reads", "除本地读取外的所有调用";
    calls_of(tool) = "calls of {tool}", "调用 {tool} ";
    commands_with(commands) = "commands with {commands}", "含 {commands} 的命令";
    exact_commands(commands) = "runs of exactly {commands}", "与 {commands} 完全一致的命令";
    calls_by(calls, commands) = "{calls} with {commands}", "用 {commands} {calls}";
    calls_in(calls, paths) = "{calls} that touch {paths}", "涉及 {paths} 的{calls}";
    calls_on(calls, branches) = "{calls} on the branch {branches}", "分支 {branches} 上的{calls}";
    calls_naming(calls, pages) = "{calls} that name the page {pages}", "涉及页面 {pages} 的{calls}";
    calls_outside(calls, paths) = "{calls} (but for those in {paths})", "{calls}（{paths} 除外）";
    calls_off(calls, branches) = "{calls} (but for those on {branches})", "{calls}（分支 {branches} 除外）";
    calls_without(calls, commands) = "{calls} (but for those with {commands})", "{calls}（使用 {commands} 的除外）";
    tests_have_passed() = "a test command has succeeded since the last edit", "上次改动之后测试已通过";
    tree_is_clean() = "git has no uncommitted change to a tracked file", "git 中没有未提交的改动";
    has_succeeded(run) = "{run} has succeeded since the last edit", "上次改动之后 {run} 已成功";
    has_been_read(file) = "the agent has read {file}", "智能体已读过 {file}";
    a_run_of(deed) = "one of the {deed}", "{deed}";

    // A call
    note_asks(name, text) = "The user's note asks about {name}: {text}", "用户的备注要求就 {name} 询问：{text}";
    note_allows(text) = "The user's note allows this: {text}", "用户的备注允许此调用：{text}";
    note_may_stop(name, text) = "The user's note may stop {name}: {text}", "用户的备注可能禁止 {name}：{text}";
    prompt_bans(name, text) = "{name} goes against what the user has said: {text}", "{name} 违背了用户说过的话：{text}";
    yes_lifts_ban() = "A yes lifts that for the rest of this conversation.", "同意后，本次对话中不再受这句话的限制。";
    must_be_shown(need) = "It must be shown that {need}.", "必须先确认{need}。";
    has_failed(run) = "The last time, {run} failed. Mend that, and run it again.", "{run} 上一次没有成功。请修复后重新运行。";
    must_run_first(run) = "First run {run}, with no pipe, `;` or `||` after it, and edit nothing after that.", "请先运行 {run}，后面不要接管道、`;` 或 `||`，之后不要再改动文件。";
    must_read_first(file) = "First read {file}.", "请先阅读 {file}。";
}
