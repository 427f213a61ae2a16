// One function tool of the OpenAI Agents SDK, behind the gate.

import { type Agent, type FunctionTool, getToolSearchRuntimeToolKey, type RunContext } from "@openai/agents-core";
// The SDK converts a tool's arguments inside its `invoke`. These let a runner do that first, and only once.
import { prepareFunctionToolInput, setFunctionToolPreparedInput } from "@openai/agents-core/utils/internal";

import { DeniedError } from "../errors.js";
import type { Call } from "../session.js";
import type { Adapter } from "./adapter.js";
import type { PausedCalls } from "./paused.js";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the SDK's own way to say "any function tool"
export type AnyTool = FunctionTool<any, any, any>;
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- and "any agent"
export type AnyAgent = Agent<any, any>;

type Converted = NonNullable<ReturnType<typeof prepareFunctionToolInput>>;

/** @internal */
export interface Guarding extends Adapter {
  calls: PausedCalls;
  /** Throws if the agent has a way past the gate. */
  check: (agent: AnyAgent) => void;
}

/**
 * `toolId` stands in for the tool's full name.
 * @internal
 */
export function guardTool<Tool extends AnyTool>(guarding: Guarding, tool: Tool, toolId?: string): Tool {
  const { calls, callOf, check, end, isOffered } = guarding;
  const { name, type } = tool as { name: string; type: string };
  if (type !== "function") throw new TypeError(`"${name}" is no function tool, so the gate could not stop it`);

  function convert(input: string): Converted {
    const converted = prepareFunctionToolInput(tool, input);
    if (converted) return converted;
    throw new TypeError(
      `the gate cannot see the arguments that "${name}" gets: guard a tool once, and as tool() made it, ` +
        "in the copy of @openai/agents-core that toolgate imports",
    );
  }
  // This is no JSON, so no schema runs.
  convert("");

  /** A schema may add a new id or the time, and the tool must get the value that was judged. */
  const waiting = new WeakMap<RunContext, Map<string, Converted>>();
  const idOf = (self: AnyTool) => toolId ?? fullName(self);

  // `toolNamespace` may yet copy these to a tool with another name, so each takes the name from `this`.
  const guarded: Pick<AnyTool, "isEnabled" | "needsApproval" | "invoke"> & ThisType<AnyTool> = {
    get isEnabled(): AnyTool["isEnabled"] {
      return async (run, agent) => {
        check(agent);
        return isOffered(idOf(this)) && tool.isEnabled(run, agent);
      };
    },
    async needsApproval(run, input, callId = "") {
      // The SDK may ask again after a yes, and the question that was shown must stand.
      if (hasYes(run, this, callId)) return true;
      const converted = convert(JSON.stringify(input));
      // `invoke` will tell the model what is wrong.
      if (!converted.result.success) return false;
      waiting.set(run, (waiting.get(run) ?? new Map<string, Converted>()).set(callId, converted));
      const params: unknown = converted.result.value;
      const call = callOf(callId, idOf(this), params, tool.description);
      return calls.mustPause(call, () => tool.needsApproval(run, params, callId));
    },
    async invoke(run, input, details = {}) {
      const callId = details.toolCall?.callId ?? "";
      const earlier = waiting.get(run)?.get(callId);
      waiting.get(run)?.delete(callId);
      const converted = earlier && isSameJson(input, earlier.input) ? { ...earlier, input } : convert(input);
      setFunctionToolPreparedInput(details, converted);
      // With this result the tool words the failure, and does not run.
      if (!converted.result.success) return tool.invoke(run, input, details) as unknown;
      const call: Call = callOf(callId, idOf(this), converted.result.value, tool.description);
      try {
        calls.admit(call, hasYes(run, this, callId), details.signal);
      } catch (error) {
        if (!(error instanceof DeniedError)) throw error;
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
  return Object.defineProperties({ ...tool }, Object.getOwnPropertyDescriptors(guarded));
}

/** Such as `billing.refund`. */
function fullName(tool: AnyTool): string {
  return getToolSearchRuntimeToolKey(tool) ?? tool.name;
}

/** The SDK files an answer under a key that tells a namespaced tool, a deferred one and a plain one apart. */
function hasYes(run: RunContext, tool: AnyTool, callId: string): boolean {
  const namespace = fullName(tool).slice(0, -`.${tool.name}`.length);
  const kind = namespace ? ["namespaced", namespace] : [tool.deferLoading ? "deferred_top_level" : "bare"];
  return run.isToolApproved({ toolName: JSON.stringify([...kind, tool.name]), callId }) === true;
}

/** `written` is as `JSON.stringify` writes it. */
function isSameJson(text: string, written: string): boolean {
  try {
    return JSON.stringify(JSON.parse(text)) === written;
  } catch {
    return false;
  }
}
