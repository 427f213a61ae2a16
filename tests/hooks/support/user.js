// A throw-away user, with a home folder, a project, and nothing of the real user's environment.

import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

const here = import.meta.dirname;
const PROGRAMS = {
  claude: path.join(here, "../node_modules/.bin/claude"),
  copilot: path.join(here, `../node_modules/@github/copilot-${process.platform}-${process.arch}/copilot`),
  toolgate: path.join(here, "../../../target/debug/toolgate"),
};
/** Claude Code has no `bypassPermissions` mode for root, so root runs it as `nobody`. */
const ACCOUNT = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
/** A program that no table knows. It notes that it ran. */
const TALLY = '#!/bin/sh\necho "$*" >> "$HOME/tally.log"\n';
const POLICY = `extends = "coding"

[[rule]]
action = "deny"
commands = "tally wipe"
reason = "The tally stays."
`;

const top = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "toolgate-hooks-")));
process.on("exit", () => fs.rmSync(top, { recursive: true }));
own(top);
// The checkout may lie where that account cannot reach.
const bin = path.join(top, "bin");
fs.mkdirSync(bin);
fs.writeFileSync(path.join(bin, "tally"), TALLY, { mode: 0o755 });
for (const [name, program] of Object.entries(PROGRAMS)) {
  fs.copyFileSync(program, path.join(bin, name), fs.constants.COPYFILE_FICLONE);
}

/** @param {string} file */
function own(file) {
  if (ACCOUNT) fs.chownSync(file, ACCOUNT.uid, ACCOUNT.gid);
  return file;
}

export class User {
  home = own(fs.mkdtempSync(path.join(top, "home-")));
  project = path.join(this.home, "app");
  #environment = {
    PATH: `${bin}:/usr/bin:/bin`,
    HOME: this.home,
    TMPDIR: own(fs.mkdtempSync(path.join(top, "tmp-"))),
    SHELL: "/bin/bash",
    TOOLGATE_CACHE_DIR: path.join(top, "cache"),
    // A busy machine must not fail a test.
    TOOLGATE_GUEST_TIMEOUT: "60",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_OFFLINE: "true",
    // Copilot CLI unpacks itself here, once.
    XDG_CACHE_HOME: path.join(top, "unpacked"),
  };

  /**
   * The project is a repository with one commit, whose remote is a folder beside it.
   * @param {object} [settings] Claude Code's settings, before toolgate is installed in them.
   * @param {string[]} [install] What `toolgate install` is given.
   */
  constructor(settings = {}, install = ["claude-code"]) {
    this.write(".claude/settings.json", JSON.stringify(settings));
    this.write(".config/toolgate/policy.toml", POLICY);
    this.write("app/README.md", "");
    this.write("tally.log", "");
    this.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
    this.run("git", "init", "--initial-branch=topic");
    this.run("git", "commit", "--allow-empty", "--message=Start");
    this.run("git", "init", "--bare", "../remote.git");
    this.run("git", "remote", "add", "origin", "../remote.git");
    this.run("toolgate", "install", ...install);
  }

  /** Writes a file under the home folder. @param {string} name @param {string} text */
  write(name, text) {
    const file = path.join(this.home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
    for (let made = file; made !== this.home; made = path.dirname(made)) own(made);
    return file;
  }

  /** @param {string} name */
  has(name) {
    return fs.existsSync(path.join(this.home, name));
  }

  /** The arguments of each run of `tally`. */
  tallied() {
    return fs.readFileSync(path.join(this.home, "tally.log"), "utf8").split("\n").slice(0, -1);
  }

  /** The branches that have reached the remote. */
  pushed() {
    return fs.readdirSync(path.join(this.home, "remote.git/refs/heads")).sort();
  }

  /** The store's records, oldest first. @returns {any[]} */
  records() {
    const lines = this.run("toolgate", "log", "--json").trim().split("\n");
    return lines.map((line) => JSON.parse(line)).sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** @param {string} program @param {string[]} words */
  run(program, ...words) {
    const options = { cwd: this.project, env: this.#environment, ...ACCOUNT };
    return execFileSync(program, words, { ...options, stdio: "pipe", encoding: "utf8" });
  }

  /** @param {string} program @param {string[]} words @param {Record<string, string>} variables */
  start(program, words, variables) {
    const options = { cwd: this.project, env: { ...this.#environment, ...variables }, ...ACCOUNT };
    return spawn(program, words, { ...options, stdio: ["pipe", "pipe", "inherit"] });
  }
}
