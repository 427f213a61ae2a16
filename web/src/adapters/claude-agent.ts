// The Claude Agent SDK.

import { homedir } from "node:os";
import { resolve } from "node:path";

import type {
  CanUseTool,
  HookCallback,
  HookInput,
  HookJSONOutput,
  Options,
  PreToolUseHookInput,
} from "@anthropic-ai/claude-agent-sdk";

import type { Conversation } from "../conversation.js";
import { DeniedError, messageOf } from "../errors.js";
import type { Gate } from "../gate.js";
import type { Call, End } from "../session.js";
import { adapt, type AdapterOptions } from "./adapter.js";

export type { AdapterOptions };

const EVENTS = ["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"] as const;

/**
 * The options of a `query`, with the gate in their hooks. A call that needs a person goes to `canUseTool`,
 * with the question in `decisionReason`. Without that function, such a call is refused.
 */
export function withGate(gate: Gate | Conversation, options: Options = {}, adapter?: AdapterOptions): Options {
  const { calls, admit, callOf } = adapt(gate, adapter);
  const place = { workspace_root: resolve(options.cwd ?? "."), home: options.env?.HOME ?? homedir() };
  /** The calls between their first event and their last. */
  const underWay = new Map<string, { call: Call; end?: End }>();

  function callIn({ tool_name, tool_input, cwd, permission_mode }: PreToolUseHookInput): Call {
    const call = callOf(tool_name, tool_input);
    const planning = permission_mode === "plan" && { permission_level: "planning" };
    const context = () => {
      const stated = call.context();
      return { ...stated, caller: { ...place, cwd, ...planning, ...stated.caller } };
    };
    return { ...call, context };
  }

  async function beforeCall(event: PreToolUseHookInput, signal: AbortSignal): Promise<HookJSONOutput> {
    const [id, call] = [event.tool_use_id, callIn(event)];
    try {
      const { reason, needs_human } = await calls.review(id, call, signal);
      const asks = needs_human && options.canUseTool;
      underWay.set(id, { call, ...(!asks && { end: admit(id, call, false) }) });
      return answer(asks ? "ask" : "allow", reason);
    } catch (error) {
      return answer("deny", error instanceof DeniedError ? error.message : `The gate failed: ${messageOf(error)}`);
    }
  }

  function afterEvent(event: HookInput): void {
    if (event.hook_event_name === "UserPromptSubmit" && isFromUser(event) && "hear" in gate) {
      gate.hear(event.prompt);
    } else if (event.hook_event_name === "PostToolUse") {
      underWay.get(event.tool_use_id)?.end?.(event.tool_response, hasFinished(event) || undefined);
    } else if (event.hook_event_name === "PostToolUseFailure") {
      underWay.get(event.tool_use_id)?.end?.(event.error, false);
    }
    if ("tool_use_id" in event) underWay.delete(event.tool_use_id);
  }

  const hook: HookCallback = async (event, _id, { signal }) => {
    if (event.hook_event_name === "PreToolUse") return beforeCall(event, signal);
    afterEvent(event);
    return {};
  };

  /** The rules run again after a yes, since the policy may have changed while the person thought. */
  const checked =
    (ask: CanUseTool): CanUseTool =>
    async (name, input, details) => {
      const result = await ask(name, input, details);
      const waiting = underWay.get(details.toolUseID);
      if (result?.behavior === "deny") underWay.delete(details.toolUseID);
      if (result?.behavior !== "allow" || !waiting || waiting.end) return result;
      try {
        waiting.end = admit(details.toolUseID, { ...waiting.call, params: result.updatedInput ?? input }, true);
        return result;
      } catch (error) {
        underWay.delete(details.toolUseID);
        return { behavior: "deny", message: messageOf(error) };
      }
    };

  const hooks = { ...options.hooks };
  for (const event of EVENTS) {
    // Without this, a call runs when its hook fails.
    hooks[event] = [...(hooks[event] ?? []), { hooks: [hook], ...(event === "PreToolUse" && { onFailure: "block" }) }];
  }
  return { ...options, hooks, ...(options.canUseTool && { canUseTool: checked(options.canUseTool) }) };
}

function answer(permissionDecision: "allow" | "ask" | "deny", permissionDecisionReason: string): HookJSONOutput {
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason } };
}

/** A task's notification comes as a prompt too, and not always with a `source`. */
function isFromUser({ agent_id, source, prompt }: { agent_id?: string; source?: string; prompt: string }): boolean {
  return (
    !agent_id && (source ? ["user", "sdk"].includes(source) : !prompt.trimStart().startsWith("<task-notification>"))
  );
}

/** A command that has not failed may be interrupted, run on in the background, or have an exit code that was excused. */
function hasFinished({ tool_name, tool_response }: { tool_name: string; tool_response: unknown }): boolean {
  const response = Object(tool_response) as Record<string, unknown>;
  const marks = ["interrupted", "backgroundTaskId", "returnCodeInterpretation"];
  return tool_name !== "Monitor" && !marks.some((mark) => response[mark]);
}
