// The OpenAI Agents SDK.

import type { FunctionTool, RunContext } from "@openai/agents-core";

import type { Conversation } from "../conversation.js";
import { DeniedError } from "../errors.js";
import type { Gate } from "../gate.js";
import type { Call } from "../session.js";
import { adapt, type AdapterOptions } from "./adapter.js";
import { PausedCalls } from "./paused.js";

export type { AdapterOptions };

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the SDK's own way to say "any function tool"
type AnyTool = FunctionTool<any, any, any>;

/**
 * The same function tools, each behind the gate. A call that needs a person becomes one of the run's
 * `interruptions`, and a denied one gives the model the reason. Only tools that are enabled are offered.
 */
export function guardTools<Tool extends AnyTool>(
  gate: Gate | Conversation,
  tools: readonly Tool[],
  options?: AdapterOptions,
): Tool[] {
  const { session, callOf, end, isOffered } = adapt(gate, options);
  const calls = new PausedCalls(session);

  return tools.map((tool) => {
    const { name, type } = tool as { name: string; type: string };
    if (type !== "function") throw new TypeError(`"${name}" is no function tool, so the gate could not stop it`);
    const hasYes = (run: RunContext, callId: string) => run.isToolApproved({ toolName: name, callId }) === true;
    const guarded: Pick<AnyTool, "isEnabled" | "needsApproval" | "invoke"> = {
      isEnabled: async (run, agent) => isOffered(name) && tool.isEnabled(run, agent),
      async needsApproval(run, input, callId = "") {
        // The SDK may ask again after a yes, and the question that was shown must stand.
        if (hasYes(run, callId)) return true;
        return calls.mustPause(callOf(callId, name, input), () => tool.needsApproval(run, input, callId));
      },
      async invoke(run, input, details) {
        const callId = details?.toolCall?.callId ?? "";
        let call: Call;
        try {
          call = callOf(callId, name, JSON.parse(input));
          calls.admit(call, hasYes(run, callId), details?.signal);
        } catch (error) {
          if (!(error instanceof DeniedError || error instanceof SyntaxError)) throw error;
          // A tool with an output schema words its own failures.
          return tool.errorFunction ? (tool.errorFunction(run, error, details) as unknown) : error.message;
        }
        const output: unknown = await tool.invoke(run, input, details).catch((error: unknown) => {
          end(call, error, false);
          throw error;
        });
        end(call, output);
        return output;
      },
    };
    return { ...tool, ...guarded };
  });
}
