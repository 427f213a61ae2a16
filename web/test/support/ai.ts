// Both versions of the Vercel AI SDK, with their own mock models.

import * as ai6 from "ai";
import * as mocks6 from "ai/test";
import * as ai7 from "ai7";
import * as mocks7 from "ai7/test";

// What the tests use has the same form in both. test/samples.spec.ts checks each version's types.
export const VERSIONS = {
  6: { ...ai6, installed: "ai", Model: mocks6.MockLanguageModelV3 },
  7: { ...ai7, installed: "ai7", Model: mocks7.MockLanguageModelV4 } as unknown as typeof ai6 & {
    installed: string;
    Model: typeof mocks6.MockLanguageModelV3;
  },
};
const COUNTS = { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0, text: 1, reasoning: 0 };
const USAGE = { inputTokens: COUNTS, outputTokens: COUNTS };

/** A model that makes these calls, one in each reply and all under one id, as some providers do. */
export function scriptedModel(Model: typeof mocks6.MockLanguageModelV3, calls: [string, object][]) {
  const reply = () => {
    const [toolName, input] = calls.shift() ?? [];
    const call = toolName && { type: "tool-call" as const, toolCallId: "call", toolName, input: JSON.stringify(input) };
    const finishReason = { unified: call ? ("tool-calls" as const) : ("stop" as const), raw: undefined };
    return { content: call ? [call] : [], finishReason, usage: USAGE, warnings: [] };
  };
  return new Model({
    doGenerate: () => Promise.resolve(reply()),
    doStream: () => {
      const { content, ...rest } = reply();
      return Promise.resolve({
        stream: ai6.simulateReadableStream({ chunks: [...content, { type: "finish", ...rest }] }),
      });
    },
  });
}
