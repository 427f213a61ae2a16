// The Claude Agent SDK.

import { homedir } from "node:os";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";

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
import type { Call } from "../session.js";
import { adapt, type AdapterOptions } from "./adapter.js";

export type { AdapterOptions };

const EVENTS = ["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"] as const;
const PERMISSIONS = { run: "allow", ask_person: "ask", refuse: "deny" } as const;

/**
 * The options of a `query`, with the gate in their hooks. A call that needs a person goes to `canUseTool`,
 * with the question in `decisionReason`. Without that function, such a call is refused.
 */
export function withGate(gate: Gate | Conversation, options: Options = {}, adapter?: AdapterOptions): Options {
  const { session, callOf, end } = adapt(gate, adapter);
  const asks = options.canUseTool ? "person" : "nobody";
  const place = { workspace_root: resolve(options.cwd ?? "."), home: options.env?.HOME ?? homedir() };
  /** The calls between their first event and their last. */
  const underWay = new Map<string, Call>();

  function callIn({ tool_use_id, tool_name, tool_input, cwd, permission_mode }: PreToolUseHookInput): Call {
    const call = callOf(tool_use_id, tool_name, tool_input);
    const planning = permission_mode === "plan" && { permission_level: "planning" };
    const context = () => {
      const stated = call.context();
      return { ...stated, caller: { ...place, cwd, ...planning, ...stated.caller } };
    };
    return { ...call, context };
  }

  async function beforeCall(event: PreToolUseHookInput, signal: AbortSignal): Promise<HookJSONOutput> {
    const call = callIn(event);
    try {
      const { action, decision } = await session.begin(call.id, session.requestOf(call), { asks, signal });
      signal.throwIfAborted();
      if (action !== "refuse") underWay.set(call.id, call);
      return answer(PERMISSIONS[action], decision.reason);
    } catch (error) {
      return answer("deny", giveUp(call, error));
    }
  }

  /** Gives the words for the model. */
  function giveUp({ id }: Call, error: unknown): string {
    underWay.delete(id);
    session.giveUp(id, error);
    return error instanceof DeniedError ? error.message : `The gate failed: ${messageOf(error)}`;
  }

  function afterEvent(event: HookInput): void {
    if (event.hook_event_name === "UserPromptSubmit" && isFromUser(event) && "hear" in gate) gate.hear(event.prompt);
    const call = "tool_use_id" in event && underWay.get(event.tool_use_id);
    if (!call) return;
    underWay.delete(call.id);
    if (event.hook_event_name === "PostToolUse") end(call, event.tool_response, hasFinished(event) || undefined);
    if (event.hook_event_name === "PostToolUseFailure") end(call, event.error, false);
  }

  const hook: HookCallback = async (event, _id, { signal }) => {
    if (event.hook_event_name === "PreToolUse") return beforeCall(event, signal);
    afterEvent(event);
    return {};
  };

  /** The rules run again after a yes, since the policy may have changed while the person thought. */
  async function afterYes(shown: Call, params: unknown, signal: AbortSignal): Promise<void> {
    const call = { ...shown, params };
    // Nobody was asked about a call that the person has edited, so it is a new one.
    const { action, decision } = isDeepStrictEqual(params, shown.params)
      ? session.answer(call, "yes", "nobody")
      : await session.begin(call.id, session.requestOf(call), { asks: "nobody", signal });
    if (action !== "run") throw new DeniedError(decision);
  }

  const checked =
    (ask: CanUseTool): CanUseTool =>
    async (name, input, details) => {
      const call = underWay.get(details.toolUseID);
      if (!call) return ask(name, input, details);
      try {
        const result = await ask(name, input, details);
        if (result?.behavior === "allow") await afterYes(call, result.updatedInput ?? input, details.signal);
        if (result?.behavior === "deny" && underWay.delete(call.id)) session.answer(call, "no", "nobody");
        return result;
      } catch (error) {
        return { behavior: "deny", message: giveUp(call, error) };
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
