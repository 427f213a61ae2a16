// As much of each maker's streaming API as its agent needs. A turn is some text, or one tool call.

/** @typedef {{ text: string } | { tool: string, input: object | string }} Turn */

/** @param {{ type: string, [field: string]: unknown }[]} events */
const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");

/** @param {Turn} turn */
function anthropic(turn) {
  const usage = { input_tokens: 11, output_tokens: 7 };
  const [block, delta] =
    "text" in turn
      ? [
          { type: "text", text: "" },
          { type: "text_delta", text: turn.text },
        ]
      : [
          { type: "tool_use", id: `toolu_${crypto.randomUUID()}`, name: turn.tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(turn.input) },
        ];
  const message = { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model: "scripted" };
  return named([
    { type: "message_start", message: { ...message, content: [], stop_reason: null, usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "text" in turn ? "end_turn" : "tool_use" }, usage },
    { type: "message_stop" },
  ]);
}

/** @param {Turn} turn */
function openAi(turn) {
  const id = crypto.randomUUID();
  const item =
    "text" in turn
      ? { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: turn.text }] }
      : typeof turn.input === "string"
        ? { type: "custom_tool_call", call_id: id, name: turn.tool, input: turn.input }
        : { type: "function_call", call_id: id, name: turn.tool, arguments: JSON.stringify(turn.input) };
  const usage = { input_tokens: 11, output_tokens: 7, total_tokens: 18 };
  return named([
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage } },
  ]);
}

/** @param {Turn} turn */
function google(turn) {
  const part = "text" in turn ? turn : { functionCall: { name: turn.tool, args: turn.input } };
  const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
  const usageMetadata = { promptTokenCount: 11, candidatesTokenCount: 7, totalTokenCount: 18 };
  return `data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`;
}

export const APIS = [
  { route: /^\/v1\/messages(\?|$)/, streamOf: anthropic },
  { route: /^\/v1\/responses$/, streamOf: openAi },
  { route: /:streamGenerateContent/, streamOf: google },
];
