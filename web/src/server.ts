// The exchange with a model server: its address, the forms of a request, retries and errors.

import { ModelError } from "./errors.js";
import type { Model } from "./model.js";
import { type Failure, failureOf, parsed, replyIn, type Shape } from "./server-reply.js";
import type { Prompt } from "./types.js";

const MOST_RESPONSE_BYTES = 256 * 1024;
/** What the core leaves free in the model's context. */
const MOST_REPLY_TOKENS = 320;
/** A model's thoughts count too. */
export const MOST_TOKENS_WITH_THOUGHTS = 4096;
/** One for each retry, unless the server asks for another. */
const PAUSES_MS = [250, 1000];
/** A longer wait would hide the server's message behind a time-out. */
const LONGEST_PAUSE_MS = 10_000;
/** A local server's key can be a word such as `ollama`, which is no secret and may stand in any reply. */
const SHORTEST_SECRET = 8;

export interface Server {
  url: string | URL;
  route: string;
  apiKey: string | undefined;
  headers?: Record<string, string>;
  shape: Shape;
  /**
   * Local servers ignore the fields of their rivals, while hosted APIs refuse what they do not know.
   * So a request that is refused is sent again in another of these forms, the best first.
   */
  forms: (prompt: Prompt, tokens: number) => object[];
}

export function serverModel(server: Server): Model {
  const endpoint = endpointOf(server.url, server.route);
  const key = server.apiKey?.trim() ?? "";
  const headers = { ...server.headers, ...headersFor(key) };
  const withoutKey = (text: string) => (key.length < SHORTEST_SECRET ? text : text.replaceAll(key, "[key]"));
  // At first a request asks for few tokens, since some servers refuse to promise more than their context has left.
  let accepted = { form: 0, tokens: MOST_REPLY_TOKENS };

  return async (prompt, { signal }) => {
    let { form, tokens } = accepted;
    const bodyOf = (budget: number) => JSON.stringify(server.forms(prompt, budget)[form]);
    const otherForms = [...server.forms(prompt, tokens).keys()].filter((other) => other !== form);
    const pauses = [...PAUSES_MS];
    for (;;) {
      const body = bodyOf(tokens);
      const outcome = await attempt(endpoint, { headers, body, signal }, server.shape);
      if (typeof outcome === "string") {
        accepted = { form, tokens };
        return withoutKey(outcome);
      }
      const error = new ModelError(outcome.kind, withoutKey(outcome.cause));
      if (outcome.remedy === "more tokens" && bodyOf(MOST_TOKENS_WITH_THOUGHTS) !== body) {
        tokens = MOST_TOKENS_WITH_THOUGHTS;
      } else if (outcome.remedy === "another form") {
        const next = otherForms.shift();
        if (next === undefined) throw error;
        form = next;
      } else if (outcome.remedy === "a pause") {
        const usual = pauses.shift();
        if (usual === undefined || (outcome.pauseMs ?? usual) > LONGEST_PAUSE_MS) throw error;
        await pause(outcome.pauseMs ?? usual, signal);
        if (signal.aborted) throw error;
      } else {
        throw error;
      }
    }
  };
}

function endpointOf(url: string | URL, route: string): URL {
  const endpoint = URL.canParse(url) ? new URL(url) : undefined;
  if (!endpoint || !["http:", "https:"].includes(endpoint.protocol) || endpoint.username || endpoint.password) {
    throw new TypeError("the model's URL must start with http:// or https:// and hold no password");
  }
  endpoint.pathname = endpoint.pathname.replace(/\/?$/, `/${route}`);
  return endpoint;
}

function headersFor(key: string): Record<string, string> {
  // `fetch` would refuse it too, in a message that quotes the key.
  if (/[^ -~]/.test(key)) throw new TypeError("the API key holds a character that no header can carry");
  return { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
}

async function attempt(endpoint: URL, request: RequestInit, shape: Shape): Promise<string | Failure> {
  // A redirect would lead to an address that the user did not give.
  const response = await fetch(endpoint, { ...request, method: "POST", redirect: "manual" }).catch(() => undefined);
  if (!response) return { kind: "unavailable", cause: `cannot reach ${endpoint.host}`, remedy: "a pause" };
  if (response.ok) return replyIn(await limitedText(response), shape);
  const body = parsed(await limitedText(response).catch(() => ""));
  return { ...failureOf(response.status, body), pauseMs: askedPause(response.headers) };
}

/** `retry-after-ms`, or else `Retry-After` in seconds or as a date. */
function askedPause(headers: Headers): number | undefined {
  const exact = Number.parseFloat(headers.get("retry-after-ms") ?? "");
  if (exact >= 0) return exact;
  const value = headers.get("retry-after") ?? "";
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

/** Ends early at an abort, so that no timer outlives the decision. */
function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", end);
  });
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
