import type { ModelMessage } from "ai";
import type { Conversation, Gate } from "toolgate";
import { type AdapterOptions, guardTools } from "toolgate/ai";
import { z } from "zod";

export const CALL_ID = "call";

const AFTER_YES: ModelMessage[] = [
  { role: "assistant", content: [{ type: "tool-approval-request", approvalId: "asked", toolCallId: CALL_ID }] },
  { role: "tool", content: [{ type: "tool-approval-response", approvalId: "asked", approved: true }] },
];

/** The two steps that the AI SDK takes with a guarded tool, for a test to take one at a time. */
export function twoSteps(guardian: Gate | Conversation, toolId: string, run: () => unknown, options?: AdapterOptions) {
  const tool = guardTools(guardian, { [toolId]: { inputSchema: z.unknown(), execute: run } }, options)[toolId];
  const { needsApproval, execute } = tool as unknown as Record<
    "needsApproval" | "execute",
    (params: unknown, step: object) => Promise<unknown>
  >;
  return {
    pauses: (params: object) => needsApproval(params, { toolCallId: CALL_ID, messages: [] }),
    execute: async (params: object, hasYes = false, abortSignal?: AbortSignal) =>
      await execute(params, { toolCallId: CALL_ID, messages: hasYes ? AFTER_YES : [], abortSignal }),
  };
}
