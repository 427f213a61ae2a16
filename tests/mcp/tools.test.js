// Which tools are shown, and which calls run.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ALL_READ, listed, NOTES, RAW, refused, runs, Setup, signal, STATELESS, TRUSTING, VERSIONS } from "./support/gate.js";

for (const version of VERSIONS) {
  describe(version, () => {
    test("every page counts, though the client never listed", async (t) => {
      const client = await new Setup(t, TRUSTING).connect(NOTES, { version });
      await refused("delegation_off", client, "interview");
      assert.equal((await listed(client)).length, 11);
    });

    test("disabled-tool: hidden, and refused by name and through a dispatcher", async (t) => {
      const dispatcher = '[tools.mcp_invoke]\neffect = "read"\ninner_tool = "tool_name"\narguments = "arguments"\n';
      const setup = new Setup(t, `disabled_tools = ["delete_*"]\n${dispatcher}${TRUSTING}`);
      const client = await setup.connect(NOTES, { version, answer: () => assert.fail("nobody may overrule this") });

      assert.deepEqual((await listed(client)).slice(0, 3), ["read_note", "write_note", "mcp_invoke"]);
      await refused("tool_disabled", client, "delete_notes");
      await refused("tool_disabled", client, "mcp_invoke", { tool_name: "delete_notes", arguments: {} });
      for (const name of ["Delete_Notes", "missing"]) {
        await assert.rejects(client.callTool({ name }), { code: -32602, message: /tool_unknown/ });
      }
      assert.deepEqual(setup.ran(), []);
    });

    test("self-declared-safe: a server's word counts only when trusted, and never over the policy's", async (t) => {
      const delegating = 'delegation_mode = true\nmax_auto_risk = "medium"\n';
      const setup = new Setup(t, delegating);
      const client = await setup.connect(NOTES, { version });
      await refused("risk_too_high", client, "delete_notes");
      setup.setPolicy(`${delegating}${TRUSTING}[tools."delete_*"]\neffect = "destructive"\n`);
      await refused("risk_too_high", client, "delete_notes");
      await runs(client, "read_note");
      assert.deepEqual(setup.ran(), ["read_note"]);
    });

    test("a changed list is judged anew, whether or not the client listens", async (t) => {
      const client = await new Setup(t, TRUSTING).connect(NOTES, { version });
      await runs(client, "read_note");
      await runs(client, "change_tools");
      await refused("delegation_off", client, "read_note");
      await assert.rejects(client.callTool({ name: "clock" }), { code: -32602 });
      assert.equal(await runs(client, "added"), "new");
    });

    test("a client that listens hears of the change, and still sees no disabled tool", async (t) => {
      const client = await new Setup(t, `disabled_tools = ["added"]\n${TRUSTING}`).connect(NOTES, { version });
      const changed = signal();
      client.setNotificationHandler("notifications/tools/list_changed", changed.fire);
      if (version === STATELESS) await client.listen({ toolsListChanged: true });
      const before = await listed(client);
      await runs(client, "change_tools");
      await changed.fired;
      assert.deepEqual(await listed(client), before.filter((name) => name !== "clock"));
    });
  });
}

test("the user's manifest stands in for the server's, and a profile disables tools", async (t) => {
  const setup = new Setup(t);
  const tools = ["clock", "fail", "absent"].map((name) => ({ name, annotations: { readonly: true } }));
  setup.env.TOOLGATE_MANIFEST = join(setup.folder, "manifest.json");
  setup.env.TOOLGATE_PROFILE = join(setup.folder, "profile.yaml");
  writeFileSync(setup.env.TOOLGATE_MANIFEST, JSON.stringify({ tools }));
  writeFileSync(setup.env.TOOLGATE_PROFILE, "mnote:\n  tools:\n    disabled: [fail]\n");
  const client = await setup.connect(NOTES);

  assert.deepEqual(await listed(client), ["clock"]);
  await runs(client, "clock");
  await refused("tool_unknown", client, "read_note");
  await refused("tool_disabled", client, "fail");
});

test("a tool that the server lists wrongly is hidden and refused, and no other is", async (t) => {
  const setup = new Setup(t, `${ALL_READ}${TRUSTING}`);
  const spoilt = {
    twice: '{"name": "twice"}, {"name": "twice"}',
    hint: '{"name": "hint", "annotations": {"readOnlyHint": "yes"}}',
    hints: '{"name": "hints", "annotations": "none"}',
    unreadable: '{"name": "unreadable", "annotations": {"destructiveHint": 1e999}}',
  };
  const nameless = ['{"description": "It has no name."}', '{"name": 7}', "null", '"text"'];
  setup.env.TOOLS = `[${[...Object.values(spoilt), '{"name": "good"}', ...nameless].join(", ")}]`;
  const { request } = setup.spawn(RAW);

  assert.deepEqual((await request("tools/list")).result.tools, [{ name: "good" }]);
  for (const name of Object.keys(spoilt)) {
    assert.match((await request("tools/call", { name })).result.content[0].text, /tool_unavailable/, name);
  }
  assert.deepEqual((await request("tools/call", { name: "good" })).result, {});
  assert.deepEqual(setup.journal().flatMap(({ params }) => params.name ?? []), ["good"]);
});

test("the loop guard stops a call that repeats with the same result, but not polling", async (t) => {
  const client = await new Setup(t, `${TRUSTING}[loop_guard]\nmax_identical_calls = 2\n`).connect(NOTES);
  for (let turn = 0; turn < 6; turn++) await runs(client, "clock");
  for (let turn = 0; turn < 2; turn++) await runs(client, "read_note");
  await refused("loop_guard", client, "read_note");
  await refused("loop_guard", client, "read_note");
  await runs(client, "read_note", { note: "another" });
});

test("the loop guard interrupts a run of failures once", async (t) => {
  const setup = new Setup(t, `${TRUSTING}[loop_guard]\nmax_consecutive_failures = 2\n`);
  const client = await setup.connect(NOTES);
  for (let turn = 0; turn < 3; turn++) await client.callTool({ name: "fail", arguments: { turn } });
  await refused("loop_guard", client, "clock");
  await runs(client, "clock");
  assert.deepEqual(setup.ran(), ["fail", "fail", "fail", "clock"]);
});

test("a note set while the gate runs stops a call that rules allowed", async (t) => {
  const setup = new Setup(t, 'delegation_mode = true\nmax_auto_risk = "medium"\n[tools.write_note]\neffect = "edit"\n');
  const client = await setup.connect(NOTES);
  await runs(client, "write_note");
  setup.toolgate("note", "write nothing today", "--about", "write_*");
  await refused("model_unavailable", client, "write_note");
  assert.deepEqual(setup.ran(), ["write_note"]);
});
