// What a model server's answer means. Only a reply that ended by itself, with no error beside it, counts.

import { isPlainObject } from "./json.js";

/** The words by which servers say that the model came to its own end. */
const ENDINGS = ["stop", "stop_sequence", "end_turn", "eos", "eos_token"];
const THOUGHTS: unknown[] = ["thinking", "redacted_thinking", "reasoning"];
const BAD_GATEWAY = 502;

export type Shape = "chat" | "completion" | "anthropic";

/** Why one attempt failed, and what may help. */
export interface Failure {
  kind: "unavailable" | "invalid";
  cause: string;
  remedy?: "a pause" | "another form" | "more tokens";
  pauseMs?: number | undefined;
}

const invalid = (cause: string): Failure => ({ kind: "invalid", cause });

/** What lies at this path in a JSON value. Null counts as missing. */
function at(value: unknown, ...path: (string | number)[]): unknown {
  const step = (part: unknown, key: string | number) =>
    isPlainObject(part) || Array.isArray(part) ? (part as Record<string, unknown>)[key] : undefined;
  return path.reduce(step, value) ?? undefined;
}

const hasError = (part: unknown) => at(part, "error") !== undefined;

export function parsed(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    // Google wraps its errors in a list.
    return Array.isArray(value) ? value.find(hasError) : value;
  } catch {
    return undefined;
  }
}

/** Reads the body that came with a status of success. */
export function replyIn(text: string, shape: Shape): string | Failure {
  const response = parsed(text);
  if (response === undefined) return invalid("the response is not JSON");
  const choice = at(response, "choices", 0);
  // A router sends its status before the model behind it fails.
  const holder = [response, choice].find(hasError);
  if (holder) {
    const code = at(holder, "error", "code");
    return failureOf(typeof code === "number" && code >= 100 && code <= 999 ? code : BAD_GATEWAY, holder);
  }
  const [content, ending] = {
    chat: [at(choice, "message", "content"), at(choice, "finish_reason")],
    completion: [at(choice, "text"), at(choice, "finish_reason")],
    anthropic: [at(response, "content"), at(response, "stop_reason")],
  }[shape];
  // Some local servers of OpenAI's kind name no ending.
  const failure = ending === undefined && shape !== "anthropic" ? undefined : failureAt(ending);
  if (failure) return failure;
  if (at(choice, "message", "tool_calls", 0) || at(choice, "message", "refusal")) {
    return invalid("the model called a tool, or refused");
  }
  return textOf(content) ?? invalid("the response holds no completion");
}

function failureAt(ending: unknown): Failure | undefined {
  const word = typeof ending === "string" ? ending.toLowerCase() : "";
  if (ENDINGS.includes(word)) return undefined;
  if (word === "length" || word === "max_tokens") {
    return { ...invalid("it is cut off at the token limit"), remedy: "more tokens" };
  }
  if (word === "error") return { kind: "unavailable", cause: "the model failed while it wrote", remedy: "a pause" };
  return invalid(`the server ended it with ${JSON.stringify(ending ?? null)}`);
}

/** Reasoning comes in other fields or parts, and is never the verdict. */
function textOf(content: unknown): string | undefined {
  if (!Array.isArray(content)) return typeof content === "string" ? content : undefined;
  const said = content.filter((part) => !THOUGHTS.includes(at(part, "type")));
  const texts = said.map((part) => at(part, "type") === "text" && at(part, "text"));
  return texts.every((text) => typeof text === "string") ? texts.join("") : undefined;
}

export function failureOf(status: number, body: unknown): Failure {
  const places = [at(body, "error", "message"), at(body, "error"), at(body, "message")];
  // A refusal of the key often quotes part of it.
  const message = [401, 403].includes(status) ? undefined : places.find((place) => typeof place === "string");
  // A browser shows a redirect as status 0.
  const cause = `the server answered ${status || "with a redirect"}${message ? `: ${message}` : ""}`;
  if (status === 400 || status === 422) return { kind: "unavailable", cause, remedy: "another form" };
  const mayPass = [408, 409, 429, 500].includes(status) || (status >= 502 && status <= 599);
  return { kind: "unavailable", cause, ...(mayPass && { remedy: "a pause" }) };
}
