// The Claude Agent SDK.

import { randomUUID } from "node:crypto";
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

import type { Asks } from "../../generated/input.js";
import type { Conversation } from "../conversation.js";
import { DeniedError, messageOf } from "../errors.js";
import type { Gate } from "../gate.js";
import type { Call, Ruling } from "../session.js";
import { adapt, type AdapterOptions, type ToolCall } from "./adapter.js";
import { InProcessTools, UnreadableCall } from "./claude-in-process.js";

export type { AdapterOptions, ToolCall };

const BEFORE = ["PreToolUse", "PreSkillShellCommand"] as const;
const AFTER = ["PostToolUse", "PostToolUseFailure", "UserPromptSubmit"] as const;
/** A hook for one of these may change the call. */
const EDITING = ["PreToolUse", "PermissionRequest"] as const;
const PERMISSIONS = { run: "allow", ask_person: "ask", refuse: "deny" } as const;
/** What Claude Code wraps a prompt in that another session, an agent, a task or a channel has sent. */
const TAG_OF_OTHERS =
  /<(task-notification|cross-session-message|teammate-message|agent-message|channel|relay|wake|system-note)([>\s]|$)/;

type CallEvent = Omit<PreToolUseHookInput, "hook_event_name">;
type Judged = Ruling & { call: Call };

/**
 * The options of a `query`, with the gate in their hooks. A call that needs a person goes to `canUseTool`,
 * with the question in `decisionReason`. Without that function, such a call is refused.
 */
export function withGate(gate: Gate | Conversation, options: Options = {}, adapter?: AdapterOptions): Options {
  const { session, callOf, end } = adapt(gate, adapter);
  const inProcess = new InProcessTools(options.mcpServers);
  const place = { workspace_root: resolve(options.cwd ?? "."), home: options.env?.HOME ?? homedir() };
  /** The calls between their first event and their last. */
  const underWay = new Map<string, { call: Call; event: CallEvent }>();

  async function judge(event: CallEvent, asks: Asks, signal: AbortSignal): Promise<Judged> {
    const { tool_use_id, tool_name, cwd, permission_mode } = event;
    const { params, description } = await inProcess.read(event);
    const bare = callOf(tool_use_id, tool_name, params, description);
    const planning = permission_mode === "plan" && { permission_level: "planning" };
    const context = () => {
      const stated = bare.context();
      return { ...stated, caller: { ...place, cwd, ...planning, ...stated.caller } };
    };
    const call = { ...bare, context };
    const ruling = await session.begin(call.id, session.requestOf(call), { asks, signal });
    signal.throwIfAborted();
    return { ...ruling, call };
  }

  /** For a call that nobody can be asked about. Throws unless it may run. */
  async function admit(event: CallEvent, signal: AbortSignal): Promise<Call> {
    const { action, decision, call } = await judge(event, "nobody", signal);
    if (action !== "run") throw new DeniedError(decision);
    return call;
  }

  /** Gives the words for the model. */
  function giveUp(id: string, error: unknown): string {
    underWay.delete(id);
    session.giveUp(id, error);
    const isWorded = error instanceof DeniedError || error instanceof UnreadableCall;
    return isWorded ? error.message : `The gate failed: ${messageOf(error)}`;
  }

  const before: HookCallback = async (event, _id, { signal }) => {
    if (event.hook_event_name !== "PreToolUse" && event.hook_event_name !== "PreSkillShellCommand") return {};
    try {
      if (event.hook_event_name === "PreSkillShellCommand") {
        // No question can be put about it, and no event tells how it ends.
        end(await admit(event, signal), undefined);
        return {};
      }
      const { action, decision, call } = await judge(event, options.canUseTool ? "person" : "nobody", signal);
      if (action !== "refuse") underWay.set(call.id, { call, event });
      return answer("PreToolUse", PERMISSIONS[action], decision.reason);
    } catch (error) {
      return answer(event.hook_event_name, "deny", giveUp(event.tool_use_id, error));
    }
  };

  const after: HookCallback = (event) => {
    if (event.hook_event_name === "UserPromptSubmit" && isFromUser(event) && "hear" in gate) gate.hear(event.prompt);
    const { call, event: judged } = ("tool_use_id" in event && underWay.get(event.tool_use_id)) || {};
    if (call) {
      underWay.delete(call.id);
      if (event.hook_event_name === "PostToolUse") {
        // Another hook may have run something else in its place, whose success proves nothing of this call.
        const hasSucceeded = hasFinished(event) && isDeepStrictEqual(event.tool_input, judged?.tool_input);
        end(call, event.tool_response, hasSucceeded || undefined);
      }
      if (event.hook_event_name === "PostToolUseFailure") end(call, event.error, false);
    }
    return Promise.resolve({});
  };

  /** Hooks run side by side, so the gate's own never sees what another makes of a call. */
  const checkedHook =
    (hook: HookCallback): HookCallback =>
    async (event, id, details) => {
      const output = await hook(event, id, details);
      const edited = editIn(output);
      if (!edited || !isEditable(event) || isDeepStrictEqual(edited, event.tool_input)) return output;
      const tool_use_id = `edit ${randomUUID()}`;
      try {
        await admit({ ...event, tool_use_id, tool_input: edited }, details.signal);
        session.giveUp(tool_use_id, "its end is told under the id of the call that it replaces");
        return output;
      } catch (error) {
        const message = giveUp(tool_use_id, error);
        if (event.hook_event_name === "PreToolUse") return answer("PreToolUse", "deny", message);
        return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "deny", message } } };
      }
    };

  /** The rules run again after a yes, since the policy may have changed while the person thought. */
  async function afterYes(call: Call, event: CallEvent, input: unknown, signal: AbortSignal): Promise<void> {
    if (isDeepStrictEqual(input, event.tool_input)) {
      const { action, decision } = session.answer(call, "yes", "nobody");
      if (action !== "run") throw new DeniedError(decision);
    } else {
      // Nobody was asked about a call that the person has edited, so it is a new one.
      const edited = { ...event, tool_input: input };
      underWay.set(call.id, { call: await admit(edited, signal), event: edited });
    }
  }

  const checked =
    (ask: CanUseTool): CanUseTool =>
    async (name, input, details) => {
      const { call, event } = underWay.get(details.toolUseID) ?? {};
      if (!call || !event) return ask(name, input, details);
      try {
        const result = await ask(name, input, details);
        if (result?.behavior === "allow") await afterYes(call, event, result.updatedInput ?? input, details.signal);
        if (result?.behavior === "deny" && underWay.delete(call.id)) session.answer(call, "no", "nobody");
        return result;
      } catch (error) {
        return { behavior: "deny", message: giveUp(call.id, error) };
      }
    };

  const hooks = { ...options.hooks };
  for (const event of EDITING) {
    hooks[event] &&= hooks[event].map((matcher) => ({ ...matcher, hooks: matcher.hooks.map(checkedHook) }));
  }
  // Without `onFailure`, a call runs when its hook fails.
  for (const event of BEFORE) hooks[event] = [...(hooks[event] ?? []), { hooks: [before], onFailure: "block" }];
  for (const event of AFTER) hooks[event] = [...(hooks[event] ?? []), { hooks: [after] }];
  return { ...options, hooks, ...(options.canUseTool && { canUseTool: checked(options.canUseTool) }) };
}

function answer(
  hookEventName: (typeof BEFORE)[number],
  permissionDecision: "allow" | "ask" | "deny",
  permissionDecisionReason: string,
): HookJSONOutput {
  return { hookSpecificOutput: { hookEventName, permissionDecision, permissionDecisionReason } };
}

function isEditable(event: HookInput): event is Extract<HookInput, { hook_event_name: (typeof EDITING)[number] }> {
  return EDITING.some((name) => name === event.hook_event_name);
}

/** The input that a hook wants in place of the call's own. */
function editIn(output: HookJSONOutput | undefined): unknown {
  const said = output && "hookSpecificOutput" in output ? output.hookSpecificOutput : undefined;
  if (said?.hookEventName === "PreToolUse") return said.updatedInput;
  if (said?.hookEventName === "PermissionRequest" && said.decision.behavior === "allow") {
    return said.decision.updatedInput;
  }
  return undefined;
}

/** Claude Code does not always send a `source`. Another's text then shows by its tag. */
function isFromUser({ agent_id, source, prompt }: { agent_id?: string; source?: string; prompt: string }): boolean {
  return !agent_id && (source ? ["user", "sdk"].includes(source) : !TAG_OF_OTHERS.test(prompt));
}

/** A command that has not failed may be interrupted, run on in the background, or have an exit code that was excused. */
function hasFinished({ tool_name, tool_response }: { tool_name: string; tool_response: unknown }): boolean {
  const response = Object(tool_response) as Record<string, unknown>;
  const marks = ["interrupted", "backgroundTaskId", "returnCodeInterpretation"];
  return tool_name !== "Monitor" && !marks.some((mark) => response[mark]);
}
