// What the adapters share.

import type { Conversation } from "../conversation.js";
import type { Gate } from "../gate.js";
import { isPlainObject } from "../json.js";
import { type Call, contextOf } from "../session.js";
import { refuseUnknown } from "../sources.js";
import type { Context } from "../types.js";
import { endingOf } from "./ending.js";

/** A call as the gate judges it. */
export interface ToolCall {
  /** The tool's full name. */
  toolId: string;
  /** The arguments as the tool gets them. They are empty when the question is only whether to offer the tool. */
  params: Readonly<Record<string, unknown>>;
  /** The library's id for the call, if there is a call. */
  callId?: string;
}

export interface AdapterOptions {
  /** The rest of each request, such as `caller`. A function is asked anew for every call. */
  context?: Context | ((call: ToolCall) => Context) | undefined;
  /** Whether a tool's output means success. Without it, that is known only where the library tells. */
  succeeded?: ((toolId: string, output: unknown) => boolean | undefined) | undefined;
  /** One line about a tool's output, which the judge of later calls is shown and the conversation keeps. */
  summarize?: ((toolId: string, output: unknown) => string | undefined) | undefined;
}

/** @internal */
export type Adapter = ReturnType<typeof adapt>;

/** @internal */
export function adapt(
  { session }: Gate | Conversation,
  { context: given = {}, succeeded, summarize, ...unknown }: AdapterOptions = {},
) {
  refuseUnknown(unknown);

  /** `description` is the library's, which counts where neither `context` nor the policy has one. */
  function callOf(id: string, toolId: string, params: unknown, description?: string): Call {
    const context = () => {
      const stated = contextOf(given, { toolId, params: isPlainObject(params) ? params : {}, callId: id });
      if (!description || session.decider.tool(toolId, {}).description) return stated;
      return { ...stated, tool_spec: { ...stated.tool_spec, summary: stated.tool_spec?.summary ?? description } };
    };
    return { id, toolId, params, context };
  }

  /** `success` is left out where the library does not tell. */
  function end(call: Call, output: unknown, success?: boolean): void {
    const outcome = success ?? succeeded?.(call.toolId, output);
    const words = success === false ? undefined : summarize?.(call.toolId, output);
    try {
      // A gate's own history may be shared by many users, so only a conversation keeps arguments.
      const params = session.keeps === "answers" ? call.params : undefined;
      session.tell({ ran: endingOf(params, output, outcome, words) }, call.id);
    } catch (error) {
      // The tool has run, so its output goes to the model all the same.
      session.giveUp(call.id, error);
    }
  }

  function isOffered(toolId: string): boolean {
    return session.decider.tool(toolId, contextOf(given, { toolId, params: {} }).caller).enabled;
  }

  return { session, callOf, end, isOffered };
}
