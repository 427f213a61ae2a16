//! Whole sentences, and the words that join them.

super::phrases! {
    and(before, next) = "{before}, and {next}", "{before}，并且{next}";
    does(name, deed) = "{name} {deed}.", "{name} {deed}。";
    the_call() = "The call", "此调用";
    may_be_started(name, outer) = "{name}, which {outer} may start,", "{outer} 可能启动的 {name}";
    within_script(name, script) = "{script} runs {name}, which", "{script} 运行的 {name}";
    in_script(name, script) = "{name} (in the script that {script} runs)", "{name}（在 {script} 运行的脚本中）";

    // Approvals
    is_harmless() = "The call is local, changes nothing and needs no approval.", "此调用只在本地进行，不做任何改动，无需批准。";
    only_reads() = "The call only reads, and needs no approval.", "此调用只读取内容，无需批准。";
    can_be_undone() = "The call can be undone and needs no approval.", "此调用可以撤销，无需批准。";
    matches_auto_approve(rules) = "The call matches the auto-approve rule {rules}.", "此调用符合自动批准规则 {rules}。";
    policy_allows(reason) = "The policy allows this: {reason}", "策略允许此调用：{reason}";
    rules_cover_every_path() = "its rules cover every path.", "其规则涵盖了每个路径。";
    earlier_yes_covers(grants) = "An earlier yes in this conversation covers {grants}.", "你在本次对话中已同意过{grants}。";

    // What a yes covers
    yes_also_covers(grants) = "For the rest of this conversation, a yes also covers {grants}.", "同意后，本次对话中不再询问{grants}。";
    yes_covers_call() = "A yes covers only this call.", "同意只对这一次调用有效。";
    allow_at_prompt(id) = "To allow it for good, enter `!toolgate allow --id {id}` at the prompt.", "如需以后不再询问，请在输入框中输入 `!toolgate allow --id {id}`。";
    allow_for_good(id) = "To allow it for good, run `toolgate allow --id {id}` in a terminal.", "如需以后不再询问，请在终端运行 `toolgate allow --id {id}`。";
    and_grant(before, next) = "{before}, and {next}", "{before}，以及{next}";
    with_other_arguments(command) = "{command} with other arguments", "带其他参数的 {command}";
    same_command() = "the very same command", "完全相同的命令";
    same_line() = "the very same line", "完全相同的命令行";
    reading_subcommands(program) = "the subcommands of {program} that read", "{program} 的只读子命令";
    pushing_to(branch) = "ordinary pushes to {branch}", "向 {branch} 的普通推送";
    posting_by(command) = "{command} in that repository", "在该仓库中使用 {command}";
    requests_to_port(port) = "any request to port {port} of this machine", "发往本机 {port} 端口的任何请求";
    stopping_port(port) = "stopping what listens on port {port}", "终止监听 {port} 端口的进程";
    reads_through(target) = "what only reads through {target}", "通过 {target} 进行的只读操作";
    reading_tools(server) = "the tools of {server} that read", "{server} 的只读工具";
    browsing(server, origin) = "the tools of {server} while its page is on {origin}", "页面位于 {origin} 时 {server} 的工具";
    setting(variables) = "setting {variables}", "设置 {variables}";
    reading_from(host) = "reading from {host}", "从 {host} 读取";
    reading_in(folder) = "reading in {folder}, but for its secrets", "读取 {folder} 中的文件（机密文件除外）";
    reading(path) = "reading {path}", "读取 {path}";
    listing(path) = "listing {path}", "列出 {path}";
    same_call_of(tool) = "this same call of {tool}", "与此相同的 {tool} 调用";
    every_call_of(tool) = "every call of {tool}", "对 {tool} 的任何调用";
    running_in(name, folder) = "{name} in {folder}", "在 {folder} 中运行 {name}";
    while_planning(name) = "{name} while the agent plans", "规划期间的 {name}";

    // Availability
    disabled_by_policy(tool) = "{tool} is disabled by the policy. Use another tool.", "{tool} 已被策略停用。请改用其他工具。";
    disabled_by_profile(tool) = "{tool} is disabled. Use another tool.", "{tool} 已停用。请改用其他工具。";
    not_in_manifest(tool) = "{tool} is not in the manifest. Use a tool that is listed.", "{tool} 不在工具清单中。请使用清单里的工具。";
    not_available(tool, status) = "{tool} is not available: its status is {status}.", "{tool} 不可用，其状态为 {status}。";
    lacks_capability(tool, needed) = "{tool} needs {needed}, which the caller's capability scope lacks.", "{tool} 需要 {needed}，而调用方没有这项权限。";
    share_is_for_reading(tool) = "{tool} writes, and this share is for reading. Only a dry run is allowed.", "{tool} 会写入，而此共享是只读的。只能试运行。";
    writing_is_banned(tool, detail) = "{tool} may write, and {detail}. Only reads are allowed.", "{tool} 可能写入，而当前只允许读取。";
    needs_idempotency_key(tool) = "{tool} writes, so the call needs an `idempotency_key`.", "{tool} 会写入，因此调用必须带有 `idempotency_key`。";
    needs_dry_run(tool) = "{tool} writes, so the call must set `dry_run` to true or false.", "{tool} 会写入，因此调用必须把 `dry_run` 设为 true 或 false。";
    may_change_while_planning(name) = "{name} may change something, and the agent is only planning.", "{name} 可能做出改动，而智能体目前只在规划。";
    writes_while_planning(name) = "{name} writes, and planning is read-only. Put it in the plan.", "{name} 会写入，而规划期间只能读取。请把它写进计划。";

    // The user's own words
    policy_denies(name, reason) = "The policy denies {name}: {reason}", "策略禁止 {name}：{reason}";
    runtime_denies(rules) = "The call matches the deny rule {rules}.", "此调用符合禁止规则 {rules}。";
    runtime_forbids() = "The runtime's hard rules forbid this call.", "运行时的硬性规则禁止此调用。";
    find_another_way() = "Do not work around this. Find a way that is allowed, or ask the user.", "不要设法绕过。请改用允许的做法，或询问用户。";
    policy_asks(name, reason) = "The policy asks about {name}: {reason}", "策略要求就 {name} 询问：{reason}";
    always_asks(name, entry) = "The policy always asks about {entry}, which covers {name}.", "策略要求每次都询问 {entry}，其中包括 {name}。";
    note_denies(name, text) = "The user's note stops {name}: {text}", "用户的备注禁止 {name}：{text}";
    tests_have_failed() = "The last test run failed. Mend that, and run the tests again.", "上一次测试没有通过。请修复后重新运行测试。";
    tests_are_unknown() = "No test run is known to have passed since the last edit. Run the tests in the project, in a call of their own, with no pipe, `;` or `||` after them.", "自上次改动以来，没有已知通过的测试。请在项目中单独运行测试，后面不要接管道、`;` 或 `||`。";
    tree_has_changes() = "Git has uncommitted changes. Commit or stash them first.", "git 中有未提交的改动。请先提交或暂存（stash）。";
    tree_is_unknown() = "It is not known whether git has uncommitted changes. Ask the user.", "无法确定 git 中是否有未提交的改动。请询问用户。";
    run_it_alone() = "Another command of this line may change files first, so run it in a call of its own.", "这一行中的其他命令可能先改动文件，请单独运行它。";
    note_covers(text) = "A note covers the call: {text}", "有一条备注涉及此调用：{text}";
    repository_note_covers(text) = "The repository has a note about this: {text}", "仓库中有一条相关备注：{text}";
    blank_note_covers() = "A note with no text covers the call.", "有一条没有内容的备注涉及此调用。";
    not_delegated() = "Approval is not delegated, so a person must decide.", "批准权未委托，因此必须由人决定。";
    claims_are_not_trusted() = "The request is the agent's own, so what it claims, such as the project's root, was not trusted. Set that in the policy, or have the agent's runtime send the request.", "此请求出自智能体本身，因此其中的声明（例如项目根目录）未被采信。请在策略中设置，或改由智能体的运行时发送请求。";
    approve_not_allowed() = "`approve` is not among the request's `allowed_decisions`, so a person must decide.", "请求的 `allowed_decisions` 中没有 `approve`，因此必须由人决定。";

    // Loops
    task_cancelled() = "The task has been cancelled. Stop, and report to the user.", "此任务已被取消。请停止并向用户汇报。";
    task_stopped() = "The runtime's loop guard has stopped this task. Report to the user.", "运行时的循环保护已停止此任务。请向用户汇报。";
    task_stopped_for(cause) = "The runtime's loop guard has stopped this task ({cause}). Report to the user.", "运行时的循环保护已停止此任务（{cause}）。请向用户汇报。";
    repeats(count) = "This makes {count} identical calls in a row, so the agent may be stuck.", "相同的调用已连续出现 {count} 次，智能体可能陷入了循环。";
    keeps_failing(count) = "There have been {count} failures in a row, so the agent may be stuck.", "已连续失败 {count} 次，智能体可能陷入了循环。";

    // Paths. `touch` is a deed such as "reads `a`".
    may_hold_secrets(touch) = "It {touch}, which may hold secrets.", "它{touch}，其中可能含有机密。";
    is_protected(touch) = "It {touch}, which is protected.", "它{touch}，而该路径受到保护。";
    is_gates(touch) = "It {touch}, which belongs to toolgate. Only the user may change it, so ask them.", "它{touch}，而该路径属于 toolgate。只有用户可以改动，请询问用户。";
    is_outside_project(touch) = "It {touch}, which is outside the project.", "它{touch}，而该路径在项目之外。";
    is_outside_paths(touch, allowed) = "It {touch}, which is outside the allowed paths ({allowed}).", "它{touch}，而该路径不在允许的范围（{allowed}）内。";
    no_path_is_allowed(touch) = "It {touch}, and no path is allowed.", "它{touch}，而当前不允许访问任何路径。";
    no_root_is_known() = "No root is known, so toolgate cannot tell where the project lies: set `scope.root` in the policy, or send `caller.workspace_root`.", "项目根目录未知，toolgate 无法确定项目的位置：请在策略中设置 `scope.root`，或在请求中提供 `caller.workspace_root`。";
    is_in_no_project(touch, root) = "It {touch}, which is in no project: the work was started in {root}.", "它{touch}，而该路径不属于任何项目：工作是在 {root} 启动的。";
    start_in_project() = "Start it in a project's own folder instead.", "请改在项目自己的文件夹中启动。";
    repository_is_no_project(top) = "The repository that git would change is all of {top}, which is no project.", "git 将改动的仓库是整个 {top}，而它不是一个项目。";
    run_git_init() = "Run `git init` in the project.", "请在项目中运行 `git init`。";
    unclear_path(path, detail) = "toolgate cannot tell where {path} leads: {detail}.", "toolgate 无法确定 {path} 指向何处。";
    takes_policy_away(name, file) = "{name} takes {file} away, unless that is committed.", "{name} 会移走 {file}，除非它已被提交。";
    controls_gate(name) = "{name} would change or get around toolgate. Only the user may run it, so ask them.", "{name} 会改动或绕过 toolgate。只有用户可以运行，请询问用户。";
    takes_unnamed_files() = "It may take in files that it does not name, and only some paths are allowed.", "它可能涉及未指明的文件，而只有部分路径是允许的。";
    unclear_host(url) = "toolgate cannot tell which host {url} leads to.", "toolgate 无法确定 {url} 指向哪个主机。";

    // Branches and remotes
    branch() = "branch", "分支";
    remote() = "remote", "远程仓库";
    ref_is_outside(noun, name, allowed) = "The {noun} {name} is not among those allowed ({allowed}).", "{noun} {name} 不在允许的范围（{allowed}）内。";
    no_ref_is_allowed(noun) = "It uses a {noun}, and none is allowed.", "它会用到{noun}，而当前不允许使用任何{noun}。";
    unclear_ref(noun) = "toolgate cannot tell which {noun} it acts on, and that matters to the policy.", "toolgate 无法确定它作用于哪个{noun}，而策略对此有限制。";
    writes_branch(name) = "It writes the branch {name}.", "它会写入分支 {name}。";
    runs_on_branch(name) = "It runs on the branch {name}.", "它在分支 {name} 上运行。";
    more_objections(count) = "There are {count} more objections of these kinds.", "另有 {count} 条同类异议。";

    // The judge
    judge_approves(reason) = "The judge approves: {reason}", "评审模型批准：{reason}";
    judge_denies(reason) = "The judge denies: {reason}", "评审模型拒绝：{reason}";
    judge_is_unsure(reason) = "The judge is unsure: {reason}", "评审模型无法确定：{reason}";
    judge_is_unavailable(cause) = "The judge is unavailable ({cause}).", "评审模型不可用（{cause}）。";
    judge_is_unusable(cause) = "The judge's reply is unusable ({cause}).", "评审模型的回复无法使用（{cause}）。";
    too_large_for_judge() = "The call and the notes are too large to show the judge whole.", "此调用和备注太长，无法完整交给评审模型。";
}
