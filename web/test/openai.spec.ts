import { once } from "node:events";
import type { RequestListener } from "node:http";
import { json } from "node:stream/consumers";

import { createGate, openAiModel, type OpenAiOptions } from "toolgate";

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
