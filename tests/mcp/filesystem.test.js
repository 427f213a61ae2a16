// The official client, the gate and the official filesystem server.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { FILESYSTEM, listed, refused, runs, Setup, YES } from "./support/gate.js";

/** The policy that the manual shows. */
const POLICY = /```toml\n(.*?)```/s.exec(readFileSync(new URL("../../docs/reference/mcp.md", import.meta.url), "utf8"))?.[1];

/** The server may use the whole folder, so only the gate keeps it in the project. @param {Setup} setup */
function serve({ folder, project }) {
  mkdirSync(join(folder, "outside"));
  writeFileSync(join(folder, "outside/diary.txt"), "private");
  writeFileSync(join(project, "a.txt"), "hello");
  writeFileSync(join(project, ".env"), "KEY=1");
  return [...FILESYSTEM, folder];
}

test("with no policy, the tools are listed as the server lists them, and none runs unasked", async (t) => {
  const setup = new Setup(t);
  const [command, ...args] = serve(setup);
  const direct = new Client({ name: "test", version: "1.0.0" });
  await direct.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
  t.after(() => direct.close());
  const client = await setup.connect([command, ...args], { versionNegotiation: { mode: "auto" } });

  assert.deepEqual(await client.listTools(), await direct.listTools());
  assert.deepEqual(client.getServerVersion(), direct.getServerVersion());
  assert.match(await refused("delegation_off", client, "read_text_file", { path: join(setup.project, "a.txt") }), /cannot ask/);
});

test("the manual's policy lets work in the project through, and nothing else", async (t) => {
  const setup = new Setup(t, POLICY);
  const client = await setup.connect(serve(setup));
  /** @param {string} name */
  const at = (name) => join(setup.project, name);

  assert.equal(await runs(client, "read_text_file", { path: at("a.txt") }), "hello");
  await runs(client, "list_directory", { path: setup.project });
  await runs(client, "create_directory", { path: at("src") });
  await runs(client, "write_file", { path: at("src/b.txt"), content: "一\r\n" });
  await runs(client, "edit_file", { path: at("a.txt"), edits: [{ oldText: "hello", newText: "bye" }] });
  assert.deepEqual([readFileSync(at("src/b.txt"), "utf8"), readFileSync(at("a.txt"), "utf8")], ["一\r\n", "bye"]);

  await refused("out_of_scope", client, "read_text_file", { path: `${setup.project}/../outside/diary.txt` });
  await refused("out_of_scope", client, "read_multiple_files", { paths: [at("a.txt"), join(setup.folder, "outside/diary.txt")] });
  await refused("never_auto", client, "read_text_file", { path: at(".env") });
  await refused("never_auto", client, "write_file", { path: at(".toolgate.toml"), content: "" });
  assert.ok(!(await listed(client)).includes("move_file"));
  await refused("tool_disabled", client, "move_file", { source: at("a.txt"), destination: at("c.txt") });
  assert.ok(!existsSync(at(".toolgate.toml")) && !existsSync(at("c.txt")));
});

test("links are judged by where they lead", async (t) => {
  const setup = new Setup(t, POLICY);
  const client = await setup.connect(serve(setup));
  symlinkSync(join(setup.folder, "outside"), join(setup.project, "out"));
  symlinkSync(join(setup.project, "a.txt"), join(setup.project, "in"));

  assert.equal(await runs(client, "read_text_file", { path: join(setup.project, "in") }), "hello");
  await refused("out_of_scope", client, "read_text_file", { path: join(setup.project, "out/diary.txt") });
  await refused("out_of_scope", client, "write_file", { path: join(setup.project, "out/new.txt"), content: "x" });
  assert.ok(!existsSync(join(setup.folder, "outside/new.txt")));
});

test("a yes does not cover a link that was turned while the person thought", async (t) => {
  const setup = new Setup(t, '[scope]\npaths = ["."]\n');
  const path = join(setup.project, "link");
  let asked = 0;
  const answer = () => {
    if (++asked > 1) return { action: /** @type {const} */ ("decline") };
    unlinkSync(path);
    symlinkSync(join(setup.folder, "outside/diary.txt"), path);
    return YES;
  };
  const client = await setup.connect(serve(setup), { answer });
  symlinkSync(join(setup.project, "a.txt"), path);
  assert.match(await refused("out_of_scope", client, "read_text_file", { path }), /said no/);
});

test("no policy lets a call change the gate's own files", async (t) => {
  const policy = 'delegation_mode = true\nmax_auto_risk = "high"\n[tools.write_file]\neffect = "edit"\n';
  const setup = new Setup(t, policy);
  const client = await setup.connect(serve(setup));

  await runs(client, "write_file", { path: join(setup.folder, "free.txt"), content: "" });
  await refused("hard_deny", client, "write_file", { path: setup.env.TOOLGATE_POLICY, content: "" });
  assert.equal(readFileSync(setup.env.TOOLGATE_POLICY, "utf8"), policy);
});

test("a repository's policy tightens the user's and cannot loosen it", async (t) => {
  const setup = new Setup(t, '[tools.read_text_file]\neffect = "read"\n');
  const loosening = "delegation_mode = true\n[manifest]\ntrust_server_annotations = true\n";
  writeFileSync(join(setup.project, ".toolgate.toml"), `disabled_tools = ["read_text_file"]\n${loosening}`);
  const client = await setup.connect(serve(setup));

  await refused("tool_disabled", client, "read_text_file", { path: join(setup.project, "a.txt") });
  await refused("delegation_off", client, "list_directory", { path: setup.project });
});
