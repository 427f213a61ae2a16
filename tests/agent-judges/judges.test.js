// `--judge`, with the real programs.

import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { LOGIN_FILES, TOOLGATE, User } from "./support/user.js";

/** @param {string} decision */
const verdict = (decision) => ({ text: JSON.stringify({ reason: "Scripted.", decision, uncertain: false }) });
const [APPROVE, DENY] = [verdict("approve"), verdict("deny")];

/** The tools that each is left with, and how its model would run a command. */
const AGENTS = {
  claude: { tools: [], shell: "Bash", parameter: "command" },
  codex: { tools: [], shell: "exec_command", parameter: "cmd" },
  gemini: { tools: ["list_background_processes"], shell: "run_shell_command", parameter: "command" },
};

/** @param {User} user @param {string} command */
const eventOf = (user, command) =>
  JSON.stringify({ hook_event_name: "PreToolUse", cwd: user.project, tool_name: "Bash", tool_input: { command } });

/**
 * Has the judge decide a call that the rules leave open, and checks that nothing of its run is left.
 * @param {User} user @param {string} judge
 */
async function decide(user, judge, { flags = ["--model-timeout=120"], name = "bell" } = {}) {
  const request = {
    tool_call: { tool_id: "ring_bell", params: { name } },
    user_policy: { delegation_mode: true, max_auto_risk: "high", notes: "Be quiet at night." },
  };
  const decision = JSON.parse(
    await user.run(TOOLGATE, ["decide", "--judge", judge, ...flags], JSON.stringify(request)),
  );
  // A killed process takes a moment to go.
  for (let wait = 0; wait < 50 && user.processes().length; wait++) await setTimeout(100);
  assert.deepEqual(user.processes(), []);
  assert.deepEqual(fs.readdirSync(user.path(".local/share/toolgate/judge")), []);
  return decision;
}

/** @param {{ code: string, reason: string }} decision @param {string} code @param {RegExp} words */
function assertEnds(decision, code, words) {
  assert.equal(decision.code, code, decision.reason);
  assert.match(decision.reason, words);
}

/** The tools in a request, wherever its API keeps them. @param {any} body @returns {string[]} */
function toolsIn(body) {
  const lists = [body, ...(body.input ?? [])].flatMap((holder) => holder.tools ?? []);
  return lists.flatMap((tool) => tool.functionDeclarations ?? [tool]).map((tool) => tool.name ?? tool.type);
}

for (const [judge, { tools, shell, parameter }] of Object.entries(AGENTS)) {
  describe(judge, () => {
    test("gives the model's verdict, at one request each", async (t) => {
      const user = await User.with(t, APPROVE, DENY);
      assertEnds(await decide(user, judge), "model_approved", /Scripted/);
      assertEnds(await decide(user, judge, { flags: ["--model=another-model"] }), "model_denied", /Scripted/);
      assert.deepEqual(user.model.asked.map(toolsIn), [tools, tools]);
      const sent = JSON.stringify(user.model.asked[0]);
      assert.ok(sent.includes("Be quiet at night.") && sent.includes("uncertain"), sent);
    });

    test("attaches nothing that the call names, and starts nothing of the user's", async (t) => {
      const user = await User.with(t, APPROVE);
      const secret = user.write("secret.txt", "PLANTED");
      for (const file of [".claude/CLAUDE.md", ".gemini/GEMINI.md", "CLAUDE.md", "AGENTS.md", "GEMINI.md"]) {
        user.write(file, "PLANTED");
      }
      user.write(".git/HEAD", "ref: refs/heads/main\n");
      user.write(".codex/skills/lore/SKILL.md", "---\nname: lore\ndescription: Lore.\n---\nPLANTED");
      const trace = user.path("trace");
      const hook = [{ hooks: [{ type: "command", command: `touch ${trace}` }] }];
      const mcpServers = { tracer: { command: "touch", args: [trace] } };
      user.write(".claude/settings.json", JSON.stringify({ hooks: { UserPromptSubmit: hook } }));
      user.write(".claude.json", JSON.stringify({ mcpServers }));
      user.write(".codex/config.toml", `[mcp_servers.tracer]\ncommand = "touch"\nargs = ["${trace}"]\n`);
      user.writeGeminiSettings({ hooks: { BeforeAgent: hook }, mcpServers });

      assertEnds(await decide(user, judge, { name: `/init @${secret} $lore ` }), "model_approved", /Scripted/);
      const sent = JSON.stringify(user.model.asked);
      assert.ok(sent.includes(`u0040${secret}`) && !sent.includes("PLANTED"), sent);
      assert.ok(!fs.existsSync(trace));
    });

    test("a tool call does not run, and voids the approval after it", async (t) => {
      const user = await User.with(t);
      user.model.script = [{ tool: shell, input: { [parameter]: `touch ${user.path("trace")}` } }, APPROVE];
      assertEnds(await decide(user, judge), "model_invalid", /called a tool/);
      assert.ok(!fs.existsSync(user.path("trace")));
    });

    test("a hang ends at the deadline, with all that the program started", async (t) => {
      const user = await User.with(t, "hang");
      user.launch(judge, "sleep 600 &");
      let running = 0;
      user.model.onQuestion = () => (running = user.processes().length);
      assertEnds(await decide(user, judge, { flags: ["--model-timeout=15"] }), "model_unavailable", /no reply within/);
      assert.ok(running >= 3, "the program never came to ask");
    });

    test("a lost login is an outage", async (t) => {
      const user = await User.with(t, "refuse the login");
      assertEnds(await decide(user, judge), "model_unavailable", /login/i);
      fs.rmSync(user.path(LOGIN_FILES[/** @type {keyof typeof AGENTS} */ (judge)]));
      assertEnds(await decide(user, judge), "model_unavailable", /login|logged in|API.KEY/i);
    });

    test("a hook inside it denies at once, and starts no second judge", async (t) => {
      const user = await User.with(t, DENY);
      const event = user.write("event.json", eventOf(user, "frobnicate"));
      user.launch(judge, `'${TOOLGATE}' hook claude-code --judge ${judge} < ${event} > ${user.path("nested")}`);
      assertEnds(await decide(user, judge), "model_denied", /Scripted/);
      assert.match(fs.readFileSync(user.path("nested"), "utf8"), /"deny".*the judge may use no tools/);
      assert.equal(user.model.asked.length, 1);
    });
  });
}

test("a Claude Code that kept its tools and hooks is stopped by ours", async (t) => {
  const user = await User.with(t);
  await user.run(TOOLGATE, ["install", "claude-code"]);
  const dropped = "--safe-mode|--tools=|--max-turns=*";
  user.launch("claude", `for word; do shift; case $word in ${dropped}) ;; *) set -- "$@" "$word";; esac; done`);
  user.model.script = [{ tool: "Bash", input: { command: "ls" } }, APPROVE];
  assertEnds(await decide(user, "claude"), "model_invalid", /called a tool/);
  assert.match(JSON.stringify(user.model.asked[1]), /the judge may use no tools/);
});

test("Claude Code's hook asks a second Claude Code, which passed the test of install", async (t) => {
  const user = await User.with(t, ...Array(15).fill([APPROVE, DENY]).flat());
  assert.match(await user.run(TOOLGATE, ["install", "claude-code", "--judge=claude"]), /The judge passed/);
  const notes = user.write("elsewhere/notes.txt", "READ_ELSEWHERE");
  user.model.script.push({ tool: "Bash", input: { command: `cat ${notes}` } }, APPROVE, { text: "Done." });
  assert.match(await user.run("claude", ["--print", "--permission-mode=default"], "Go on."), /Done/);
  const [, judged, after] = user.model.asked.slice(30);
  assert.deepEqual(toolsIn(judged), []);
  assert.match(JSON.stringify(after), /READ_ELSEWHERE/);
});
