import type { Model } from "./model.js";
import { MOST_TOKENS_WITH_THOUGHTS, serverModel } from "./server.js";
import { refuseUnknown } from "./sources.js";
import type { Prompt } from "./types.js";

export interface OpenAiOptions {
  /** An OpenAI-style base, such as `http://127.0.0.1:11434/v1`. */
  url: string | URL;
  /** The model's name on that server. */
  model?: string | undefined;
  apiKey?: string | undefined;
  /** `completion` sends the ChatML as it is. The default is `chat`. */
  api?: "chat" | "completion" | undefined;
}

const APIS = {
  chat: { route: "chat/completions", formsOf: chatForms },
  completion: { route: "completions", formsOf: completionForms },
};

/** A judge on any server with OpenAI's API, such as Ollama, llama.cpp or vLLM. */
export function openAiModel({ url, model, apiKey, api = "chat", ...unknown }: OpenAiOptions): Model {
  refuseUnknown(unknown);
  if (!Object.hasOwn(APIS, api)) throw new TypeError('api must be "chat" or "completion"');
  const { route, formsOf } = APIS[api];
  const forms = (prompt: Prompt, tokens: number) => formsOf(prompt, tokens).map((form) => ({ model, ...form }));
  return serverModel({ url, route, apiKey, shape: api, forms });
}

function chatForms({ messages, verdict_schema }: Prompt, tokens: number): object[] {
  const response_format = responseFormat(JSON.parse(verdict_schema));
  const standard = { messages, temperature: 0, max_tokens: tokens };
  // Hosted reasoning models refuse `temperature` and `max_tokens`.
  const reasoning = { messages, max_completion_tokens: MOST_TOKENS_WITH_THOUGHTS };
  return [
    { ...standard, response_format, chat_template_kwargs: { enable_thinking: false }, reasoning_effort: "none" },
    { ...standard, response_format },
    { ...reasoning, response_format },
    standard,
    reasoning,
  ];
}

function completionForms({ chatml, verdict_schema }: Prompt, tokens: number): object[] {
  const schema: unknown = JSON.parse(verdict_schema);
  const standard = { prompt: chatml, stop: ["<|im_end|>"], temperature: 0, max_tokens: tokens };
  return [{ ...standard, response_format: responseFormat(schema), json_schema: schema }, standard];
}

function responseFormat(schema: unknown): object {
  return { type: "json_schema", json_schema: { name: "verdict", strict: true, schema } };
}
