// One run of Copilot CLI, whose model is scripted. On a terminal, the test stands in for the person.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";

import { close, listen } from "./loopback.js";

/** @typedef {{ name: string, input: object, answer?: "yes" | "no" }} Step */

/** After this the screen is shown, to tell what Copilot was waiting for. */
const MOST_MILLISECONDS = 240_000;
const CHOICE = "enter to select";
/** A no needs a comment. For each answer: the key to press, once the screen has shown this text. */
const KEYS = {
  yes: [["1", CHOICE]],
  no: [["2", CHOICE], ["#", "Current selection: 2"], ["\r", "# (Esc"]],
};

/** @param {string} command @param {Step["answer"]} [answer] @returns {Step} */
export const bash = (command, answer) => ({ name: "bash", input: { command, description: "A step" }, answer });

/**
 * The model makes these calls, one after another. Gives what it was told of each, and the screen.
 * @param {import("./user.js").User} user
 * @param {Step[]} steps
 * @param {{ person?: "present" | "absent", model?: string }} [options]
 */
export async function work(user, steps, { person = "absent", model = "scripted" } = {}) {
  /** @type {string[]} */
  const results = [];
  let [made, screen, seen] = [0, "", 0];
  const server = createServer(async (request, response) => {
    const { tools, messages } = /** @type {any} */ (await json(request));
    // Only the conversation itself offers tools.
    const isTurn = tools?.length > 0;
    if (isTurn && made > results.length) results.push(messages.findLast((/** @type {any} */ said) => said.role === "tool").content);
    if (isTurn) seen = screen.length;
    const step = isTurn ? steps[made] : undefined;
    if (step) made += 1;
    response.writeHead(200, { "content-type": "text/event-stream" }).end(streamOf(step, made));
    if (isTurn && !step && person === "present") copilot.kill();
  });
  const variables = { COPILOT_PROVIDER_BASE_URL: `${await listen(server)}/v1`, COPILOT_MODEL: model, TERM: "xterm" };

  // With --yolo, nothing but a hook stops a call.
  const onTerminal = "stty cols 200 rows 50; exec copilot --yolo --screen-reader -i Go";
  const copilot =
    person === "present"
      ? user.start("script", ["-qfec", onTerminal, "/dev/null"], variables)
      : user.start("copilot", ["--yolo", "--trust-folder", "-p", "Go"], variables);
  if (person === "absent") copilot.stdin.end();
  copilot.stdin.on("error", () => {});
  copilot.stdout.on("data", (chunk) => (screen += stripVTControlCharacters(String(chunk))));
  // A key can come too early, so it is pressed until the model hears the result. The first trusts the folder.
  const pressing = setInterval(() => {
    const answer = made === 0 ? "yes" : (steps[made - 1].answer ?? "no");
    const [key] = KEYS[answer].findLast(([, text]) => screen.includes(text, seen)) ?? [];
    if (person === "present" && key) copilot.stdin.write(key);
  }, 500);
  const patience = setTimeout(() => copilot.kill(), MOST_MILLISECONDS);
  await once(copilot, "close");
  clearTimeout(patience);
  clearInterval(pressing);
  close(server);
  assert.equal(results.length, steps.length, screen);
  return { results, screen };
}

/** A reply of OpenAI's chat API. @param {Step | undefined} step @param {number} id */
function streamOf(step, id) {
  const call = step && { index: 0, id: `call_${id}`, type: "function", function: { name: step.name, arguments: JSON.stringify(step.input) } };
  const choices = [
    { delta: { role: "assistant", ...(call ? { tool_calls: [call] } : { content: "Done." }) } },
    { delta: {}, finish_reason: call ? "tool_calls" : "stop" },
  ];
  const chunks = choices.map((choice) => JSON.stringify({ id: "reply", object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] }));
  return [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
}
