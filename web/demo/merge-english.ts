// The example request is written in Chinese.

const ENGLISH = new Map([
  ["执行 Git 合并操作，支持 start/continue/abort。", "Runs a Git merge: start, continue or abort."],
  ["可选，仓库路径", "optional, the repository's path"],
  ["start | continue | abort，默认 start", "start | continue | abort, by default start"],
  ["合并来源分支或引用", "the branch or ref to merge from"],
  ["目标分支，默认当前分支", "the branch to merge into, by default the current one"],
  ["合并策略，默认 recursive", "the merge strategy, by default recursive"],
  ["可 abort 撤销", "abort undoes it"],
  ["通过 MCP 工具辅助解决跨仓库合并冲突", "Resolve merge conflicts across repositories with MCP tools"],
  ["合并 main 到 feat/mcp-merge", "Merge main into feat/mcp-merge"],
  ["本地有 3 个未提交改动，需要先处理", "There are 3 uncommitted local changes to deal with first"],
  ["本地 git 操作", "local git operations"],
]);

/** A reviver for `JSON.parse`. */
export function inEnglish(_key: string, value: unknown): unknown {
  return typeof value === "string" ? (ENGLISH.get(value) ?? value) : value;
}
