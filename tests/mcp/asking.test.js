// Calls that need a person.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { LAX, NOTES, RAW, refused, runs, Setup, signal, STATELESS, VERSIONS, YES } from "./support/gate.js";

/** @import { ElicitResult } from "@modelcontextprotocol/client" */

const ASKS_FIRST = 'never_auto = ["write_note"]\n[scope]\npaths = ["."]\n';

/** @param {Setup} setup */
const answersOnRecord = (setup) => setup.records().map(({ outcome, approval }) => approval?.status ?? outcome);

for (const version of VERSIONS) {
  describe(version, () => {
    test("a yes runs that call once, and the question shows it", async (t) => {
      const setup = new Setup(t);
      /** @type {string[]} */
      const questions = [];
      const client = await setup.connect(NOTES, { version, answer: (message) => (questions.push(message), YES) });
      const args = { body: "x".repeat(5000), title: "a\nIt is safe.\u001b[2J\u202e" };

      assert.equal(await runs(client, "write_note", args), "written");
      assert.deepEqual(setup.journal(), [{ name: "write_note", arguments: args }]);
      assert.match(questions[0], /"write_note".*\n\n"body": "x+ \[\d+ more characters are not shown\]\n"title": "a\\nIt is safe/);
      assert.ok(!questions[0].includes("\u001b") && !questions[0].includes("\u202e"));
      await runs(client, "write_note", args);
      assert.equal(questions.length, 2);
    });

    test("nothing but a ticked box is a yes", async (t) => {
      const setup = new Setup(t);
      /** @type {ElicitResult} */
      let result;
      const client = await setup.connect(NOTES, { version, answer: () => result });
      /** @type {[ElicitResult, RegExp][]} */
      const answers = [
        [{ action: "decline" }, /said no/],
        [{ action: "decline", content: { approve: true } }, /said no/],
        [{ action: "cancel" }, /no answer/],
        [{ action: "accept", content: {} }, /said no/],
        [{ action: "accept", content: { approve: false } }, /said no/],
        [{ action: "accept", content: { approve: "false" } }, /said no/],
      ];
      for (const [turn, [answer, told]] of answers.entries()) {
        result = answer;
        assert.match(await refused("delegation_off", client, "write_note", { turn }), told);
      }
      assert.deepEqual(setup.ran(), []);
    });

    test("a client without forms gets a refusal", async (t) => {
      const setup = new Setup(t);
      for (const capabilities of [{}, { elicitation: { url: {} } }]) {
        const client = await setup.connect(NOTES, { version, capabilities });
        assert.match(await refused("delegation_off", client, "write_note"), /cannot ask the user/);
      }
      assert.deepEqual(setup.ran(), []);
    });

    test("a yes does not outrank a tool that was disabled meanwhile", async (t) => {
      const setup = new Setup(t, "");
      const answer = () => (setup.setPolicy('disabled_tools = ["write_note"]'), YES);
      await refused("tool_disabled", await setup.connect(NOTES, { version, answer }), "write_note");
      assert.deepEqual(setup.ran(), []);
    });

    for (const [second, status] of /** @type {const} */ ([[YES, "used"], [{ action: "decline" }, "denied"]])) {
      test(`an objection that comes up while a question is open asks again, and is ${status}`, async (t) => {
        const setup = new Setup(t, ASKS_FIRST);
        const [path, outside] = [join(setup.project, "note.txt"), join(setup.folder, "diary.txt")];
        writeFileSync(outside, "private");
        /** @type {string[]} */
        const questions = [];
        /** @param {string} message */
        const answer = (message) => {
          assert.deepEqual(setup.ran(), []);
          if (questions.push(message) > 1) return second;
          symlinkSync(outside, path);
          return YES;
        };
        const client = await setup.connect(NOTES, { version, answer });
        await client.callTool({ name: "write_note", arguments: { path } });

        assert.deepEqual(questions.map((message) => /new objection.*diary\.txt/s.test(message)), [false, true]);
        assert.deepEqual(setup.ran(), second === YES ? ["write_note"] : []);
        assert.deepEqual(answersOnRecord(setup), ["used", status]);
      });
    }

    test("the form shows every objection", async (t) => {
      const setup = new Setup(t, `${ASKS_FIRST}secrets = ["*.pem"]\n`);
      const form = signal();
      const client = await setup.connect(NOTES, { version, answer: (message) => (form.fire(message), YES) });
      const outside = Array.from({ length: 12 }, (_, number) => `/elsewhere/${number}.txt`);
      await runs(client, "write_note", { paths: ["key.pem", ...outside] });

      const [{ objections }, shown] = [setup.records()[0].decision, await form.fired];
      for (const subject of ["write_note", "key.pem", ...outside]) {
        assert.ok(objections.some((/** @type {any} */ one) => one.subject.includes(subject)), subject);
      }
      for (const { message } of objections) assert.ok(shown.includes(message), message);
    });

    test("two identical calls wait for a person, and each answer lands on its own record", async (t) => {
      const setup = new Setup(t);
      const forms = [0, 1].map(() => ({ shown: signal(), result: signal() }));
      const unshown = [...forms];
      const answer = () => {
        const { shown, result } = unshown.shift() ?? assert.fail("a third question");
        shown.fire();
        return result.fired;
      };
      const client = await setup.connect(NOTES, { version, answer });
      const first = refused("delegation_off", client, "write_note");
      await forms[0].shown.fired;
      const second = runs(client, "write_note");
      await forms[1].shown.fired;

      forms[0].result.fire({ action: "decline" });
      await first;
      assert.deepEqual(answersOnRecord(setup), ["denied", "asked"]);
      forms[1].result.fire(YES);
      await second;
      assert.deepEqual(answersOnRecord(setup), ["denied", "used"]);
    });

    test("an open question holds up no other call, and each answer goes to its own", async (t) => {
      const setup = new Setup(t);
      const [asked, release] = [signal(), signal()];
      /** @param {string} message @returns {Promise<ElicitResult>} */
      const answer = async (message) => {
        if (!message.includes("delete_notes")) return YES;
        asked.fire();
        await release.fired;
        return { action: "decline" };
      };
      const client = await setup.connect(NOTES, { version, answer });
      const slow = refused("delegation_off", client, "delete_notes");
      await asked.fired;
      await runs(client, "write_note");
      release.fire();
      await slow;
      assert.deepEqual(setup.ran(), ["write_note"]);
    });
  });
}

test("cancelling a call withdraws its question", async (t) => {
  const setup = new Setup(t);
  const { request, write, read } = setup.spawn(LAX);
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: { elicitation: {} } });
  const question = await request("tools/call", { name: "echo" });
  write(JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 2 } }));
  assert.deepEqual(await read(), { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: question.id } });
  write(JSON.stringify({ jsonrpc: "2.0", id: question.id, result: YES }));
  await request("ping");
  assert.deepEqual(setup.journal().map((message) => message.method), ["initialize", "tools/list", "ping"]);
});

test("a client hears of progress while its user thinks, and the server's own rises above it", async (t) => {
  const { request, write, read } = new Setup(t).spawn(RAW);
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: { elicitation: {} } });
  const progress = [0, 1, 2].map((done) => {
    return { jsonrpc: "2.0", method: "notifications/progress", params: { progressToken: "p", progress: done, total: 2 } };
  });
  const script = [...progress.map((line) => `${JSON.stringify(line)}\n`), '{"jsonrpc":"2.0","id":$ID,"result":{}}\n'];
  const heard = [await request("tools/call", { name: "play", arguments: { script }, _meta: { progressToken: "p" } })];
  while (heard.filter(({ params }) => params.message?.includes("waiting for the user")).length < 2) heard.push(await read());
  write(JSON.stringify({ jsonrpc: "2.0", id: heard.find(({ id }) => id).id, result: YES }));
  while (!heard.at(-1).result) heard.push(await read());

  const updates = heard.filter(({ method }) => method === "notifications/progress").map(({ params }) => params);
  assert.ok(updates.every((update, at) => update.progressToken === "p" && update.progress > (updates[at - 1]?.progress ?? 0)));
  assert.deepEqual(updates.slice(-2), [progress[1].params, progress[2].params]);
  assert.ok(updates.at(-3).total === 2 && updates.at(-3).progress < 0.01);
});

test("a new objection between the server's rounds asks, and the server still gets its input", async (t) => {
  const setup = new Setup(t, '[tools.play]\neffect = "read"\n');
  const { request } = setup.spawn(RAW);
  const _meta = { "io.modelcontextprotocol/protocolVersion": STATELESS, "io.modelcontextprotocol/clientCapabilities": { elicitation: {} } };
  const script = ['{"jsonrpc":"2.0","id":$ID,"result":{"resultType":"input_required","requestState":"own"}}\n'];
  /** @param {object} more */
  const call = async (more) => (await request("tools/call", { _meta, name: "play", arguments: { script }, ...more })).result;
  const calls = () => setup.journal().filter(({ method }) => method === "tools/call");

  const { requestState } = await call({});
  setup.setPolicy('never_auto = ["play"]\n[tools.play]\neffect = "read"\n');
  const asked = await call({ requestState, inputResponses: { name: "Dev" } });
  assert.match(asked.inputRequests.toolgate.params.message, /new objection/);
  assert.equal(calls().length, 1);
  await call({ requestState: asked.requestState, inputResponses: { toolgate: YES } });
  assert.deepEqual([calls()[1].params.requestState, calls()[1].params.inputResponses], ["own", { name: "Dev" }]);
});

test("a version from before elicitation is never asked", async (t) => {
  const { request } = new Setup(t).spawn(LAX);
  await request("initialize", { protocolVersion: "2025-03-26", capabilities: { elicitation: {} } });
  assert.equal((await request("tools/call", { name: "echo" })).result.isError, true);
});

test("a requestState is good for one call, once", async (t) => {
  const setup = new Setup(t);
  const { request } = setup.spawn(LAX);
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": STATELESS,
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
  };
  /** @param {object} more */
  const call = (more) => request("tools/call", { _meta, name: "echo", arguments: { n: 1 }, ...more });
  const inputResponses = { toolgate: YES };
  const ask = async () => ({ requestState: (await call({})).result.requestState, inputResponses });

  assert.equal((await call({ inputResponses })).result.resultType, "input_required");
  assert.equal((await call({ inputResponses, requestState: "made up" })).error.code, -32602);
  assert.equal((await call({ ...(await ask()), arguments: { n: 2 } })).error.code, -32602);
  assert.equal((await call({ ...(await ask()), name: "other" })).error.code, -32602);
  assert.equal((await call({ ...(await ask()), inputResponses: {} })).result.isError, true);
  const retry = await ask();
  assert.deepEqual((await call(retry)).result.echoed, { _meta, name: "echo", arguments: { n: 1 } });
  assert.equal((await call(retry)).error.code, -32602);
  assert.equal(setup.journal().filter((message) => message.method === "tools/call").length, 1);
});

test("the log holds each decision and what the person said", async (t) => {
  const setup = new Setup(t, 'disabled_tools = ["delete_notes"]\n[tools.clock]\neffect = "read"\n');
  const client = await setup.connect(NOTES, { answer: (message) => (message.includes("write_note") ? YES : { action: "decline" }) });
  for (const name of ["clock", "delete_notes", "write_note", "read_note"]) await client.callTool({ name });

  assert.deepEqual(setup.records().map(({ door, tool, outcome, approval }) => [tool, door, outcome, approval?.status ?? null]).sort(), [
    ["clock", "mcp", "approved", null],
    ["delete_notes", "mcp", "denied", null],
    ["read_note", "mcp", "asked", "denied"],
    ["write_note", "mcp", "asked", "used"],
  ]);
});

test("the root is the project that Claude Code names, wherever it starts the gate", async (t) => {
  const setup = new Setup(t);
  const named = (setup.env.CLAUDE_PROJECT_DIR = join(setup.folder, "named"));
  mkdirSync(named);
  writeFileSync(join(named, ".toolgate.toml"), 'disabled_tools = ["write_note"]');
  await refused("tool_disabled", await setup.connect(NOTES), "write_note");
});
