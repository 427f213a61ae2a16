import type { Model } from "./model.js";
import { MOST_TOKENS_WITH_THOUGHTS, serverModel } from "./server.js";
import { refuseUnknown } from "./sources.js";
import type { Prompt } from "./types.js";

const HEADERS = {
  "anthropic-version": "2026-10-21",
  // Without this, the API answers no page or worker.
  "anthropic-dangerous-direct-browser-access": "true",
};

export interface AnthropicOptions {
  /** The API's base, such as `https://api.anthropic.com/v1`. */
  url: string | URL;
  model: string;
  apiKey?: string | undefined;
}

/** A judge on a server with Anthropic's Messages API. */
export function anthropicModel({ url, model, apiKey, ...unknown }: AnthropicOptions): Model {
  refuseUnknown(unknown);
  const forms = (prompt: Prompt) => formsOf(prompt, model);
  return serverModel({ url, route: "messages", apiKey, headers: HEADERS, shape: "anthropic", forms });
}

function formsOf({ messages, verdict_schema }: Prompt, model: string): object[] {
  const instructions = messages.filter(({ role }) => role === "system");
  const plain = {
    model,
    max_tokens: MOST_TOKENS_WITH_THOUGHTS,
    system: instructions.map(({ content }) => content).join("\n\n"),
    messages: messages.filter(({ role }) => role !== "system"),
  };
  const format = { type: "json_schema", schema: JSON.parse(verdict_schema) as unknown };
  return [{ ...plain, output_config: { format, effort: "low" } }, { ...plain, output_config: { format } }, plain];
}
