//! What a command or a tool does. Each phrase follows its name.

super::phrases! {
    pushes(branches, remotes) = "pushes {branches} to {remotes}", "会把 {branches} 推送到 {remotes}";
    pushes_commits(remotes) = "pushes commits to {remotes}", "会把提交推送到 {remotes}";
    default_branch(name) = "the default branch {name}", "默认分支 {name}";
    merges_request() = "merges a pull request", "会合并一个拉取请求";
    deletes_its_branch(merge) = "{merge} and deletes its branch", "{merge}并删除其分支";
    posts() = "opens, edits or comments on a pull request or an issue, in your name", "会以你的名义创建、编辑或评论拉取请求或议题";
    sends_to_ports(ports) = "sends a request to port {ports} of this machine", "会向本机 {ports} 端口发送请求";
    reads_database() = "only reads the database", "只会读取数据库";
    changes_database() = "may change the database", "可能改动数据库";
    destroys_data() = "deletes or overwrites data in the database", "会删除或覆盖数据库中的数据";
    only_reads_elsewhere() = "only reads another system, with your login there", "只会用你的身份读取其他系统";
    runs_in_container() = "runs a command in a container", "会在容器中运行命令";
    overwriting(push) = "{push}, overwriting what is there", "{push}，覆盖那里已有的内容";
    deletes_remotely(branches, remotes) = "deletes {branches} from {remotes}", "会从 {remotes} 删除 {branches}";
    deletes_elsewhere() = "deletes something on another system", "会删除其他系统上的内容";
    its_remote() = "its remote", "其远程仓库";
    sends_to(hosts) = "sends data to {hosts}, which may change something there", "会向 {hosts} 发送数据，可能改动那里的内容";
    writes_to_forge() = "changes something on the code host, in your name", "会以你的名义改动代码托管平台上的内容";
    changes_elsewhere() = "changes something on another system", "会改动其他系统上的内容";
    reads_from(hosts) = "reads from {hosts}", "会从 {hosts} 读取内容";
    searches_web(query) = "sends the search {query} to an outside service", "会把搜索词 {query} 发给外部服务";
    reads_elsewhere() = "reads from another system", "会从其他系统读取内容";
    contacts(hosts) = "contacts {hosts}", "会连接 {hosts}";
    contacts_elsewhere() = "reaches another machine or service", "会访问其他机器或服务";
    works_on_other_machine() = "works on another machine, with your login there", "会用你的身份在另一台机器上操作";

    runs_as_other_user() = "runs as another user, such as root", "会以其他用户（如 root）的身份运行";
    shows_secrets() = "may show passwords or tokens", "可能显示密码或令牌";
    changes_machine() = "changes this machine beyond the project", "会改动本机上项目之外的内容";
    stops_processes() = "stops other processes", "会终止其他进程";
    stops_listener(ports) = "stops what listens on port {ports}", "会终止监听 {ports} 端口的进程";
    has_computed_words() = "has a word that is known only when it runs, so no allow rule covers it", "含有运行时才能确定的内容，因此任何允许规则都不适用";
    installs_declared() = "installs the project's dependencies, whose install scripts will run", "会安装项目的依赖，并运行它们的安装脚本";
    installs_packages() = "downloads packages, which may run code of their own", "会下载软件包，其中的代码可能被运行";
    adds_packages(names) = "downloads and installs {names}, which may run code of its own", "会下载并安装 {names}，其中的代码可能被运行";
    updates_packages() = "updates the project's packages, which may run code of their own", "会更新项目的软件包，其中的代码可能被运行";
    removes_packages() = "takes packages out of the project", "会从项目中移除软件包";
    fetches_package(names) = "runs the package {names}, which it downloads unless it is at hand", "会运行软件包 {names}，本地没有时会先下载";
    runs_script() = "runs a script or program that can do whatever you can", "会运行一个脚本或程序，其权限与你相同";
    runs_inline_code() = "runs code that the agent wrote, which can do whatever you can", "会运行智能体写的代码，其权限与你相同";
    runs_project_code() = "runs the project's own code", "会运行项目自身的代码";
    sets_variable(name) = "sets {name}, which may change what a program does", "会设置 {name}，它可能改变程序的行为";
    has_wide_reach() = "can run other code, or change settings or live systems", "可能运行其他代码，或改动设置、线上系统";

    deletes(paths) = "deletes {paths}, which cannot be undone", "会删除 {paths}，且无法撤销";
    deletes_files() = "deletes a file, which cannot be undone", "会删除文件，且无法撤销";
    discards_in(paths) = "discards what is in {paths} now", "会丢弃 {paths} 现有的内容";
    discards_work() = "discards work, which may be lost for good", "会丢弃已有的工作，且可能无法找回";
    rewrites_history() = "rewrites git's history", "会改写 git 历史";
    overrides_safeguard() = "overrides a safeguard", "会绕过一项保护措施";
    writes_without_end() = "writes without an end, which can fill the disk", "会不停地写入，可能占满磁盘";
    cannot_be_undone() = "makes a change that cannot be undone", "会做出无法撤销的改动";
    commits() = "makes a commit", "会创建提交";
    changes(paths) = "changes {paths}", "会改动 {paths}";
    makes_a_change() = "makes a change", "会做出改动";
    is_rated(risk) = "is rated {risk} risk", "风险等级为 {risk}";
    needs_approval() = "needs approval", "需要批准";

    cannot_be_followed(detail) = "may do anything, since toolgate cannot follow it: {detail}", "无法被 toolgate 读懂，可能做任何事";
    is_unknown_program() = "starts a program that toolgate does not know", "会启动一个 toolgate 不认识的程序";
    is_unknown_tool() = "is a tool that toolgate does not know, so it may change things", "是 toolgate 不认识的工具，可能做出改动";
    seems_to_read() = "is a tool that toolgate does not know, whose name says that it reads", "是 toolgate 不认识的工具，从名称看只会读取";
    seems_grave() = "is a tool that toolgate does not know, and the call sounds as if it deletes, sends or shows a secret", "是 toolgate 不认识的工具，此调用看起来会删除、发送内容或显示机密";
    uses_unknown(word) = "uses {word}, which toolgate does not know", "用到了 toolgate 不认识的 {word}";

    lists(path) = "lists {path}", "会列出 {path}";
    reads(path) = "reads {path}", "会读取 {path}";
    works_in(path) = "works in {path}", "会用到 {path}";
    really(written, real) = "{written} (really {real})", "{written}（实际是 {real}）";
}
