import { ModelError } from "./errors.js";
import type { Model } from "./model.js";
import { refuseUnknown } from "./sources.js";
import type { Prompt } from "./types.js";

const MOST_RESPONSE_BYTES = 256 * 1024;
/** What the core leaves free in the model's context. */
const MOST_REPLY_TOKENS = 320;
/** A hosted reasoning model counts its thoughts too. */
const MOST_TOKENS_WITH_REASONING = 4096;

export interface OpenAiOptions {
  /** An OpenAI-style base, such as `http://127.0.0.1:11434/v1`. */
  url: string | URL;
  /** The model's name on that server. */
  model?: string | undefined;
  apiKey?: string | undefined;
  /** `completion` sends the ChatML as it is. The default is `chat`. */
  api?: "chat" | "completion" | undefined;
}

interface Completion {
  choices?: { message?: { content?: unknown }; text?: unknown; finish_reason?: unknown }[];
}

/** A judge on any server with OpenAI's API, such as Ollama, llama.cpp or vLLM. */
export function openAiModel({ url, model, apiKey, api = "chat", ...unknown }: OpenAiOptions): Model {
  refuseUnknown(unknown);
  const endpoint = endpointOf(url, api);
  const headers = headersFor(apiKey?.trim());
  let acceptedForm = 0;
  return async (prompt, { signal }) => {
    let status = 0;
    for (const [at, form] of [...formsOf(prompt, api).entries()].slice(acceptedForm)) {
      const body = JSON.stringify({ model, ...form });
      // A redirect would lead to an address that the user did not give.
      const response = await fetch(endpoint, { method: "POST", headers, body, signal, redirect: "error" }).catch(() => {
        throw new ModelError("unavailable", `cannot reach ${endpoint.host}`);
      });
      if (response.ok) {
        acceptedForm = at;
        return replyIn(await limitedText(response), api);
      }
      // The body is not quoted: a server may echo the key in it.
      await response.body?.cancel();
      status = response.status;
      if (status !== 400 && status !== 422) break;
    }
    throw new ModelError("unavailable", `${endpoint.host} answered with status ${status}`);
  };
}

function endpointOf(url: string | URL, api: string): URL {
  if (api !== "chat" && api !== "completion") throw new TypeError('api must be "chat" or "completion"');
  const endpoint = URL.canParse(url) ? new URL(url) : undefined;
  if (!endpoint || !["http:", "https:"].includes(endpoint.protocol) || endpoint.username || endpoint.password) {
    throw new TypeError("the model's URL must start with http:// or https:// and hold no password");
  }
  endpoint.pathname = endpoint.pathname.replace(/\/?$/, api === "chat" ? "/chat/completions" : "/completions");
  return endpoint;
}

function headersFor(apiKey: string | undefined): Record<string, string> {
  // `fetch` would refuse it too, in a message that quotes the key.
  if (apiKey && /[^ -~]/.test(apiKey)) throw new TypeError("the API key holds a character that no header can carry");
  return { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
}

/**
 * Local servers ignore the fields of their rivals, while hosted APIs refuse what they do not know.
 * So a request that is refused is sent again in the next form.
 */
function formsOf({ messages, chatml, verdict_schema }: Prompt, api: string): object[] {
  const schema: unknown = JSON.parse(verdict_schema);
  const response_format = { type: "json_schema", json_schema: { name: "verdict", strict: true, schema } };
  const sampling = { temperature: 0, max_tokens: MOST_REPLY_TOKENS };
  if (api === "completion") {
    const standard = { prompt: chatml, stop: ["<|im_end|>"], ...sampling };
    return [{ ...standard, response_format, json_schema: schema }, standard];
  }
  const standard = { messages, response_format, ...sampling };
  return [
    { ...standard, chat_template_kwargs: { enable_thinking: false }, reasoning_effort: "none" },
    standard,
    { messages, response_format, max_completion_tokens: MOST_TOKENS_WITH_REASONING },
  ];
}

function limitedText(response: Response): Promise<string> {
  let bytes = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes <= MOST_RESPONSE_BYTES) stream.enqueue(chunk);
      else stream.error(new RangeError());
    },
  });
  return new Response(response.body?.pipeThrough(limit)).text().catch(() => {
    throw bytes > MOST_RESPONSE_BYTES
      ? new ModelError("invalid", `the response is larger than ${MOST_RESPONSE_BYTES} bytes`)
      : new ModelError("unavailable", "the response broke off");
  });
}

function replyIn(response: string, api: string): string {
  let choice;
  try {
    choice = (JSON.parse(response) as Completion | null)?.choices?.[0];
  } catch {
    throw new ModelError("invalid", "the response is not JSON");
  }
  if (choice?.finish_reason === "length") throw new ModelError("invalid", "it is cut off at the token limit");
  if (choice?.finish_reason === "content_filter") throw new ModelError("invalid", "the server filtered it");
  const reply = api === "chat" ? choice?.message?.content : choice?.text;
  if (typeof reply !== "string") throw new ModelError("invalid", "the response holds no completion");
  return reply;
}
