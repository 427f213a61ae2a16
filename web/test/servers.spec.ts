import { once } from "node:events";
import type { RequestListener } from "node:http";
import { json } from "node:stream/consumers";

import { anthropicModel, createGate, openAiModel, type OpenAiOptions } from "toolgate";

import { APPROVAL, EXAMPLE, expect, test } from "./support/fixtures.js";

const apiKey = "sk-test-key";
const chat = (content: unknown, finish_reason = "stop") =>
  JSON.stringify({ choices: [{ message: { content }, finish_reason }] });

function gateOn(options: OpenAiOptions, timeoutMs?: number) {
  return createGate({ policy: 'extends = "tinadec"', model: openAiModel({ apiKey, ...options }), timeoutMs });
}

for (const api of ["chat", "completion"] as const) {
  test(`sends the prompt to the ${api} endpoint`, async ({ serve }) => {
    const seen: unknown[] = [];
    const url = await serve((request, response) => {
      void json(request).then((body) => {
        seen.push({ path: request.url, key: request.headers.authorization, body });
        response.end(api === "chat" ? chat(APPROVAL) : JSON.stringify({ choices: [{ text: APPROVAL }] }));
      });
    });
    const gate = await gateOn({ url: `${url}/v1/`, model: "judge", api });
    expect((await gate.decide(EXAMPLE)).code).toBe("model_approved");
    const { messages, chatml } = gate.prompt(EXAMPLE);
    const [path, question] =
      api === "chat" ? ["/v1/chat/completions", { messages }] : ["/v1/completions", { prompt: chatml }];
    expect(seen).toMatchObject([
      { path, key: `Bearer ${apiKey}`, body: { model: "judge", temperature: 0, ...question } },
    ]);
  });
}

test("finds the form that a strict server takes, and keeps to it", async ({ serve }) => {
  const statuses: number[] = [];
  const url = await serve((request, response) => {
    void json(request).then((body) => {
      response.statusCode = "temperature" in (body as object) ? 400 : 200;
      statuses.push(response.statusCode);
      response.end(chat(APPROVAL));
    });
  });
  const gate = await gateOn({ url });
  for (const request of [EXAMPLE, EXAMPLE]) expect((await gate.decide(request)).code).toBe("model_approved");
  expect(statuses).toEqual([400, 400, 200, 200]);
});

/** A status and a body. */
type Answer = [number, unknown];

const choice = (content: unknown, finish_reason = "stop") => ({ message: { content }, finish_reason });
const choosing = (first: object): Answer => [200, { choices: [first] }];
const APPROVES = choosing(choice(APPROVAL));
const REFUSES: Answer = [400, { error: { message: "bad form" } }];
const text = (words: string) => ({ type: "text", text: words });

/** Gives the answers in order, and the last one from then on. */
function scripted(script: Answer[], headers: Record<string, string> = {}) {
  const seen: { path: unknown; headers: object; body: Record<string, unknown> }[] = [];
  const listener: RequestListener = (request, response) => {
    void json(request).then((body) => {
      const [status, answer] = script[Math.min(seen.length, script.length - 1)] ?? REFUSES;
      seen.push({ path: request.url, headers: request.headers, body: body as Record<string, unknown> });
      response.writeHead(status, headers).end(JSON.stringify(answer));
    });
  };
  return { seen, listener };
}

test("a model that thinks gets more tokens from then on", async ({ serve }) => {
  const { seen, listener } = scripted([choosing(choice(null, "length")), APPROVES]);
  const gate = await gateOn({ url: await serve(listener) });
  for (const request of [EXAMPLE, EXAMPLE]) expect((await gate.decide(request)).code).toBe("model_approved");
  expect(seen.map(({ body }) => body.max_tokens)).toEqual([320, 4096, 4096]);
});

test("leaves out a schema that is refused, and can go back to it", async ({ serve }) => {
  const { seen, listener } = scripted([REFUSES, REFUSES, REFUSES, APPROVES, REFUSES, APPROVES]);
  const gate = await gateOn({ url: await serve(listener) });
  for (const request of [EXAMPLE, EXAMPLE]) expect((await gate.decide(request)).code).toBe("model_approved");
  expect(seen.map(({ body }) => "response_format" in body)).toEqual([true, true, true, false, false, true]);
});

const upstream = (code: number) => ({ code, message: `upstream ${apiKey}` });
const besideApproval = (code: number): Answer => [200, { choices: [choice(APPROVAL)], error: upstream(code) }];
const thought = { type: "thinking", text: APPROVAL };
const parts = (...content: object[]) => choosing(choice(content));
const withField = (field: object) => choosing({ message: { content: APPROVAL, ...field } });

/** The server's answers, the code, words of the reason, and the number of requests. */
const EXCHANGES: Record<string, [Answer[], string, string, number]> = {
  "an overload that passes": [[[529, {}], APPROVES], "model_approved", "Fine", 2],
  "an outage": [[[500, { error: upstream(500) }]], "model_unavailable", "500: upstream [key]", 3],
  "a refusal of every form": [[REFUSES], "model_unavailable", "400: bad form", 5],
  "a refusal of the key": [[[401, { error: "sk-te" }]], "model_unavailable", "answered 401", 1],
  "a passing error under 200": [[besideApproval(502)], "model_unavailable", "upstream [key]", 3],
  "a lasting error under 200": [[besideApproval(402)], "model_unavailable", "upstream [key]", 1],
  "an error in the choice": [[choosing({ ...choice(APPROVAL), error: "gone" })], "model_unavailable", "gone", 3],
  "an ending in an error": [[choosing(choice(APPROVAL, "error"))], "model_unavailable", "failed while it wrote", 3],
  "an unknown ending": [[choosing(choice(APPROVAL, "abort"))], "model_invalid", "abort", 1],
  "a tool call": [[withField({ tool_calls: [{}] })], "model_invalid", "called a tool", 1],
  "a model's refusal": [[withField({ refusal: "No." })], "model_invalid", "or refused", 1],
  "an error in a list": [[[404, [{ error: { message: "no such model" } }]]], "model_unavailable", "no such model", 1],
  "content in parts": [
    [parts(thought, text(APPROVAL.slice(0, 9)), text(APPROVAL.slice(9)))],
    "model_approved",
    "Fine",
    1,
  ],
  "nothing but thoughts": [[parts(thought)], "model_invalid", "no JSON object", 1],
  "a part that is no text": [[parts(text(APPROVAL), { type: "refusal" })], "model_invalid", "no completion", 1],
};

for (const [name, [script, code, words, requests]] of Object.entries(EXCHANGES)) {
  test(`gives ${code} after ${name}`, async ({ serve }) => {
    const { seen, listener } = scripted(script);
    const decision = await (await gateOn({ url: await serve(listener) })).decide(EXAMPLE);
    expect([decision.code, seen.length]).toEqual([code, requests]);
    expect(decision.reason).toContain(words);
    expect(decision.reason).not.toContain("sk-te");
  });
}

test("waits as long as the server asks, unless that is too long", async ({ serve }) => {
  const codeAfter = async (seconds: string, more = {}) => {
    const { listener } = scripted([[429, {}], APPROVES], { "retry-after": seconds, ...more });
    return (await (await gateOn({ url: await serve(listener) })).decide(EXAMPLE)).code;
  };
  const start = performance.now();
  expect(await codeAfter("1")).toBe("model_approved");
  expect(performance.now() - start).toBeGreaterThan(990);
  expect(await codeAfter("3600")).toBe("model_unavailable");
  expect(await codeAfter("3600", { "retry-after-ms": "1.5" })).toBe("model_approved");
});

const message = (stop_reason: string | null): Answer => [200, { content: [thought, text(APPROVAL)], stop_reason }];
const anthropicGate = (url: string) =>
  createGate({ policy: 'extends = "tinadec"', model: anthropicModel({ url: `${url}/v1`, model: "judge", apiKey }) });

test("the Messages API gets the system prompt apart, and plainer forms", async ({ serve }) => {
  const { seen, listener } = scripted([REFUSES, REFUSES, message("end_turn")]);
  const gate = await anthropicGate(await serve(listener));
  expect((await gate.decide(EXAMPLE)).code).toBe("model_approved");
  const { messages, verdict_schema } = gate.prompt(EXAMPLE);
  const plain = { model: "judge", max_tokens: 4096, system: messages[0]?.content, messages: messages.slice(1) };
  const format = { type: "json_schema", schema: JSON.parse(verdict_schema) as unknown };
  expect(seen.map(({ body }) => body)).toEqual([
    { ...plain, output_config: { format, effort: "low" } },
    { ...plain, output_config: { format } },
    plain,
  ]);
  const headers = { authorization: `Bearer ${apiKey}`, "anthropic-version": "2026-10-21" };
  expect(seen[0]).toMatchObject({ path: "/v1/messages", headers });
});

test("a message counts only at the end of its turn", async ({ serve }) => {
  for (const ending of [null, "max_tokens", "refusal", "schema_enforcement_failed"]) {
    const { seen, listener } = scripted([message(ending)]);
    const decision = await (await anthropicGate(await serve(listener))).decide(EXAMPLE);
    expect([decision.code, seen.length]).toEqual(["model_invalid", 1]);
  }
});

const FAULTS: Record<string, [RequestListener, string]> = {
  "an error that echoes the key": [
    (_, response) => response.writeHead(401).end(`bad key ${apiKey}`),
    "model_unavailable",
  ],
  "a dropped connection": [(request) => request.destroy(), "model_unavailable"],
  "a redirect": [
    (request, response) =>
      request.url === "/moved" ? response.end(chat(APPROVAL)) : response.writeHead(307, { location: "/moved" }).end(),
    "model_unavailable",
  ],
  "a web page": [(_, response) => response.end("<html>"), "model_invalid"],
  "a cut-off reply": [(_, response) => response.end(chat(APPROVAL, "length")), "model_invalid"],
  "no content": [(_, response) => response.end(chat(null)), "model_invalid"],
  "an endless response": [(_, response) => response.write(chat(APPROVAL) + " ".repeat(4 << 20)), "model_invalid"],
};

for (const [name, [listener, code]] of Object.entries(FAULTS)) {
  test(`denies after ${name}`, async ({ serve }) => {
    const decision = await (await gateOn({ url: await serve(listener) })).decide(EXAMPLE);
    expect(decision).toMatchObject({ decision: "deny", code });
    expect(decision.reason).not.toContain(apiKey);
  });
}

test("an abort hangs up", async ({ serve }) => {
  const stop = new AbortController();
  const hangUps: Promise<unknown>[] = [];
  const url = await serve((_, response) => {
    hangUps.push(once(response, "close"));
    stop.abort();
  });
  expect((await (await gateOn({ url })).decide(EXAMPLE, { signal: stop.signal })).code).toBe("model_unavailable");
  expect(await Promise.all(hangUps)).toHaveLength(1);
});

test("a bad URL or key is an error that quotes neither", () => {
  for (const url of ["", "localhost:8080", "http://me:secret@127.0.0.1/v1"]) {
    expect(() => openAiModel({ url })).toThrow(
      /^the model's URL must start with http:\/\/ or https:\/\/ and hold no password$/,
    );
  }
  expect(() => openAiModel({ url: "http://127.0.0.1/v1", apiKey: "a\nb" })).toThrow("no header can carry");
});
