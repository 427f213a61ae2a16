// A throw-away user who is logged in to all three agents, at a scripted model.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";

import { ScriptedModel } from "./model.js";

export const TOOLGATE = path.join(import.meta.dirname, "../../../target/debug/toolgate");
const INSTALLED = path.join(import.meta.dirname, "../node_modules/.bin");
const KEY = "for-the-scripted-model";
export const LOGIN_FILES = { claude: ".claude/.credentials.json", codex: ".codex/auth.json", gemini: ".gemini/.env" };

const top = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "toolgate-judges-")));
process.on("exit", () => fs.rmSync(top, { recursive: true }));

export class User {
  home = fs.mkdtempSync(path.join(top, "home-"));
  project = path.join(this.home, "app");
  model = new ScriptedModel();
  url = "";

  /** @param {import("node:test").TestContext} test @param {import("./model.js").Act[]} script */
  static async with(test, ...script) {
    const user = new User();
    user.model.script = script;
    user.url = await user.model.start();
    test.after(() => user.model.stop());
    user.#setUp();
    return user;
  }

  #setUp() {
    this.write("app/README.md", "");
    this.write("tmp/.keep", "");
    const claudeAiOauth = { accessToken: KEY, expiresAt: Date.now() + 86_400_000, scopes: ["user:inference"] };
    this.write(LOGIN_FILES.claude, JSON.stringify({ claudeAiOauth }));
    this.write(LOGIN_FILES.codex, JSON.stringify({ OPENAI_API_KEY: KEY }));
    this.write(LOGIN_FILES.gemini, `GEMINI_API_KEY=${KEY}\n`);
    this.writeGeminiSettings({});
    for (const program of ["claude", "codex", "gemini"]) this.launch(program, "");
  }

  /**
   * Puts the real program on the PATH, behind these lines of shell. Codex takes its server from no
   * variable, so it is told on its command line.
   * @param {string} program @param {string} lines
   */
  launch(program, lines) {
    const server = program === "codex" ? `--config 'openai_base_url="${this.url}/v1"'` : "";
    const script = `#!/bin/sh\n${lines}\nexec '${INSTALLED}/${program}' "$@" ${server}\n`;
    fs.chmodSync(this.write(`bin/${program}`, script), 0o755);
  }

  /** @param {object} more */
  writeGeminiSettings(more) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    };
    this.write(".gemini/settings.json", JSON.stringify({ ...settings, ...more }));
  }

  /** Writes a file under the home folder. @param {string} name @param {string} content */
  write(name, content) {
    const file = this.path(name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  /** @param {string} name */
  path(name) {
    return path.join(this.home, name);
  }

  /** Starts a program with nothing of the real user's environment. @param {string} program @param {string[]} words */
  start(program, words, input = "") {
    const env = {
      PATH: `${this.path("bin")}:${path.dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: this.home,
      TMPDIR: this.path("tmp"),
      SHELL: "/bin/bash",
      TOOLGATE_CACHE_DIR: path.join(top, "cache"),
      // A busy machine must not fail a test.
      TOOLGATE_GUEST_TIMEOUT: "60",
      ANTHROPIC_BASE_URL: this.url,
      GOOGLE_GEMINI_BASE_URL: this.url,
      // Whatever is meant for another host ends at the scripted server, which opens no tunnel.
      HTTPS_PROXY: this.url,
      NO_PROXY: "127.0.0.1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_TELEMETRY: "1",
    };
    const child = spawn(program, words, { cwd: this.project, env, stdio: ["pipe", "pipe", "inherit"] });
    child.stdin.end(input);
    return child;
  }

  /** Gives what the program printed. @param {string} program @param {string[]} words */
  async run(program, words, input = "") {
    const child = this.start(program, words, input);
    const [printed] = await Promise.all([text(child.stdout), once(child, "close")]);
    return printed;
  }

  /** The command line of each living process that works under this user's home folder. */
  processes() {
    const lineIfOurs = (/** @type {string} */ id) => {
      try {
        const isInHome = fs.readlinkSync(`/proc/${id}/cwd`).startsWith(this.home);
        return isInHome ? [fs.readFileSync(`/proc/${id}/cmdline`, "utf8")] : [];
      } catch {
        return [];
      }
    };
    return fs
      .readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name))
      .flatMap(lineIfOurs);
  }
}
