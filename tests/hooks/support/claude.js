// One run of Claude Code, driven as its SDK drives it. The test stands in for the person.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";

import { ScriptedModel } from "./messages-model.js";

const FLAGS = ["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"];

/** @param {string} command */
export const bash = (command) => ({ name: "Bash", input: { command } });

/**
 * @param {import("node:test").TestContext} test Its end is the conversation's.
 * @param {import("./user.js").User} user
 * @param {{ mode?: string, person?: "present" | "absent" }} [options]
 */
export async function converse(test, user, { mode = "default", person = "present" } = {}) {
  const model = new ScriptedModel();
  const asking = person === "present" ? ["--permission-prompt-tool=stdio"] : [];
  const claude = user.start("claude", [...FLAGS, ...asking, `--permission-mode=${mode}`], {
    ANTHROPIC_BASE_URL: await model.start(),
    ANTHROPIC_API_KEY: "for-the-scripted-model",
  });
  const ended = once(claude, "close");
  test.after(async () => {
    claude.kill();
    await ended;
    model.stop();
  });
  const lines = createInterface(claude.stdout)[Symbol.asyncIterator]();
  /** @param {object} message */
  const send = (message) => claude.stdin.write(`${JSON.stringify(message)}\n`);

  /**
   * Sends a prompt, at which the model makes these calls. Gives the questions that reached the
   * person, each of which gets `answer`, and what the model was told of each call.
   * @param {import("./messages-model.js").ToolUse[]} calls
   * @param {"yes" | "no"} answer
   */
  async function prompt(calls, answer, text = "Go on.") {
    /** @type {{ questions: string[], results: string[] }} */
    const heard = { questions: [], results: [] };
    model.script.push(...calls);
    send({ type: "user", message: { role: "user", content: text } });
    for (;;) {
      const line = await lines.next();
      assert.ok(!line.done, "Claude Code ended before its turn did");
      const { type, subtype, request, request_id, ...event } = JSON.parse(line.value);
      if (type === "system" && subtype === "init") {
        assert.equal(event.permissionMode, mode);
      } else if (type === "control_request") {
        heard.questions.push(request.decision_reason);
        const response =
          answer === "yes"
            ? { behavior: "allow", updatedInput: request.input }
            : { behavior: "deny", message: "The person said no." };
        send({ type: "control_response", response: { subtype: "success", request_id, response } });
      } else if (type === "user") {
        heard.results.push(JSON.stringify(event.message.content));
      } else if (type === "result") {
        assert.deepEqual(model.script, [], line.value);
        return heard;
      }
    }
  }

  const interrupt = () => send({ type: "control_request", request_id: "stop", request: { subtype: "interrupt" } });
  return Object.assign(prompt, { interrupt });
}
