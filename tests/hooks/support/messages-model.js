// A model server on loopback that speaks as much of the Messages API as Claude Code needs.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { close, listen } from "./loopback.js";

/** @typedef {{ name: string, input: object }} ToolUse */

export class ScriptedModel {
  /** The calls that it has yet to make, one in each reply. @type {ToolUse[]} */
  script = [];
  #callsMade = 0;
  #server = createServer(async (request, response) => {
    if (!request.url?.match(/^\/v1\/messages(\?|$)/)) return void response.writeHead(404).end();
    const body = /** @type {any} */ (await json(request));
    const message = messageOf(body.model, this.#replyTo(body));
    if (body.stream) {
      response.writeHead(200, { "content-type": "text/event-stream" }).end(streamOf(message));
    } else {
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(message));
    }
  });

  /** Gives its address. */
  start() {
    return listen(this.#server);
  }

  stop() {
    close(this.#server);
  }

  /** @param {any} body */
  #replyTo(body) {
    // Only the conversation itself offers tools. Other requests ask for a title, or the like.
    const call = body.tools?.length ? this.script.shift() : undefined;
    if (!call) return { type: "text", text: "Done." };
    return { type: "tool_use", id: `toolu_${++this.#callsMade}`, ...call };
  }
}

/** @param {string} model @param {any} block */
function messageOf(model, block) {
  return {
    id: `msg_${crypto.randomUUID()}`,
    type: "message",
    role: "assistant",
    model,
    content: [block],
    stop_reason: block.type === "tool_use" ? "tool_use" : "end_turn",
    usage: { input_tokens: 1, output_tokens: 1 },
  };
}

/** @param {ReturnType<typeof messageOf>} message */
function streamOf(message) {
  const { content, stop_reason, usage } = message;
  const [block] = content;
  const [empty, delta] =
    block.type === "tool_use"
      ? [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }]
      : [{ text: "" }, { type: "text_delta", text: block.text }];
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { ...block, ...empty } },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join("");
}
