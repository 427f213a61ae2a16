// What the adapters share.

import type { Conversation } from "../conversation.js";
import type { Gate } from "../gate.js";
import { type Call, contextOf } from "../session.js";
import { refuseUnknown } from "../sources.js";
import type { Context } from "../types.js";

export interface AdapterOptions {
  /** The rest of each request, such as `caller`. A function is asked anew for every call. */
  context?: Context | (() => Context) | undefined;
  /** Whether a tool's output means success. Without it, that is known only where the library tells. */
  succeeded?: ((toolId: string, output: unknown) => boolean | undefined) | undefined;
}

/** @internal */
export function adapt(
  { session }: Gate | Conversation,
  { context: given = {}, succeeded, ...unknown }: AdapterOptions = {},
) {
  refuseUnknown(unknown);
  const context = () => contextOf(given);
  return {
    session,
    callOf: (id: string, toolId: string, params: unknown): Call => ({ id, toolId, params, context }),
    end: (call: Call, output: unknown, success?: boolean) =>
      session.end(call, output, success ?? succeeded?.(call.toolId, output)),
    isOffered: (toolId: string) => session.decider.tool(toolId, context().caller).enabled,
  };
}
