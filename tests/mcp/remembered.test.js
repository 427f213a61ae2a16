// A person's yes to an open call holds until the client disconnects.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { NOTES, runs, Setup, VERSIONS, YES } from "./support/gate.js";

/** @import { ElicitResult } from "@modelcontextprotocol/client" */

const CODING = 'extends = "coding"\n';

/** A person who gives these answers in turn. @param {ElicitResult[]} answers */
function person(...answers) {
  /** @type {string[]} */
  const questions = [];
  /** @param {string} question */
  const answer = (question) => answers[questions.push(question) - 1] ?? { action: "cancel" };
  return { questions, answer };
}

for (const version of VERSIONS) {
  describe(version, () => {
    test("only a yes is remembered, and only by that connection", async (t) => {
      const setup = new Setup(t, CODING);
      const { questions, answer } = person({ action: "decline" }, { action: "cancel" }, YES);
      const client = await setup.connect(NOTES, { version, answer });
      for (let turn = 0; turn < 4; turn++) await client.callTool({ name: "read_note", arguments: { title: "a" } });
      assert.equal(questions.length, 3);
      assert.match(questions[2], /a yes also covers/);
      assert.equal(setup.records().at(-1).decision.code, "remembered");

      const another = await setup.connect(NOTES, { version, answer });
      await another.callTool({ name: "read_note", arguments: { title: "a" } });
      assert.equal(questions.length, 4);
      assert.deepEqual(setup.ran(), ["read_note", "read_note"]);
    });

    test("a grave call is asked about each time", async (t) => {
      const { questions, answer } = person(YES, YES);
      const client = await new Setup(t, CODING).connect(NOTES, { version, answer });
      await runs(client, "delete_notes");
      await runs(client, "delete_notes");
      assert.equal(questions.length, 2);
    });

    test("a yes to a call that was then refused is not remembered", async (t) => {
      const setup = new Setup(t, CODING);
      const { questions, answer } = person(YES);
      const disabling = (/** @type {string} */ question) => (setup.setPolicy(`${CODING}disabled_tools = ["read_note"]`), answer(question));
      const client = await setup.connect(NOTES, { version, answer: disabling });
      await client.callTool({ name: "read_note" });
      setup.setPolicy(CODING);
      await client.callTool({ name: "read_note" });
      assert.equal(questions.length, 2);
      assert.deepEqual(setup.ran(), []);
    });

    test("a client that cannot ask is promised no memory", async (t) => {
      const client = await new Setup(t, CODING).connect(NOTES, { version });
      const { content } = await client.callTool({ name: "read_note" });
      assert.match(JSON.stringify(content), /cannot ask the user/);
      assert.doesNotMatch(JSON.stringify(content), /a yes also covers/);
    });
  });
}
