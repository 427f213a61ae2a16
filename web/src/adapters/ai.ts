// The Vercel AI SDK, versions 6 and 7.

import type { ModelMessage, Tool, ToolSet } from "ai";

import type { Conversation } from "../conversation.js";
import type { Gate } from "../gate.js";
import { adapt, type AdapterOptions, type ToolCall } from "./adapter.js";
import { PausedCalls } from "./paused.js";

export type { AdapterOptions, ToolCall };

interface Watcher {
  end: (output: unknown, success?: boolean) => void;
  /** Closes a call whose stream its reader has left before the end. */
  leave: () => void;
}

/**
 * The same tools, each behind the gate. A call that needs a person pauses with a `tool-approval-request`,
 * and a denied one fails with the reason. The model is offered only the tools that are enabled at each step.
 */
export function guardTools<Tools extends ToolSet>(
  gate: Gate | Conversation,
  tools: Tools,
  options?: AdapterOptions,
): Tools {
  const { session, callOf, end, isOffered } = adapt(gate, options);
  const calls = new PausedCalls(session);

  function guarded(name: string, tool: Tool<unknown, unknown>): Tool<unknown, unknown> {
    const { execute, needsApproval: own = false } = tool;
    if (!execute) throw new TypeError(`the tool "${name}" has no execute function, so the gate could not stop it`);
    // The SDK has converted `input` by the tool's schema, and hands the tool the same value.
    const callIn = (input: unknown, step: { toolCallId: string }) =>
      callOf(step.toolCallId, name, input, descriptionOf(tool, step));
    return {
      ...tool,
      async needsApproval(input, step) {
        // The SDK asks again after a yes, and the question that was shown must stand.
        if (hasYes(step)) return true;
        const ownWish = () => (typeof own === "function" ? own(input, step) : own);
        return calls.mustPause(callIn(input, step), ownWish);
      },
      execute(input, step) {
        const call = callIn(input, step);
        calls.admit(call, hasYes(step), step.abortSignal);
        return watched(() => execute.call(tool, input, step), {
          end: (output, success) => end(call, output, success),
          leave: () => session.giveUp(call.id, "its stream was left unread"),
        });
      },
    };
  }

  const all = Object.fromEntries(
    Object.entries(tools).map(([name, tool]) => [name, guarded(name, tool as Tool<unknown, unknown>)]),
  );
  // A tool that is not offered can still be looked up, so that a call of it gets the gate's reason.
  return new Proxy(all, {
    getOwnPropertyDescriptor(target, name) {
      const property = Object.getOwnPropertyDescriptor(target, name);
      return property && { ...property, enumerable: isOffered(String(name)) };
    },
  }) as Tools;
}

/** In version 7 it may be a function of the tool's `context`, which each step has. */
function descriptionOf(tool: { description?: string | ((step: object) => string) }, step: object): string | undefined {
  return typeof tool.description === "function" ? tool.description(step) : tool.description;
}

/** The SDK takes answers from the last message alone. One that has its result belongs to an earlier call. */
function hasYes({ toolCallId, messages }: { toolCallId: string; messages: ModelMessage[] }): boolean {
  const last = messages.at(-1);
  if (last?.role !== "tool") return false;
  if (last.content.some((part) => part.type === "tool-result" && part.toolCallId === toolCallId)) return false;
  const asked = messages
    .flatMap(({ role, content }) => (role === "assistant" && typeof content !== "string" ? content : []))
    .flatMap((part) =>
      part.type === "tool-approval-request" && part.toolCallId === toolCallId ? part.approvalId : [],
    );
  return last.content.some(
    (part) => part.type === "tool-approval-response" && part.approved && asked.includes(part.approvalId),
  );
}

/** A stream must be returned at once, and not in a promise. */
function watched(run: () => unknown, watcher: Watcher): unknown {
  const { end } = watcher;
  const fail = (error: unknown) => {
    end(error, false);
    throw error;
  };
  try {
    const result = run();
    if (Symbol.asyncIterator in Object(result)) return watchedStream(result as AsyncIterable<unknown>, watcher);
    return Promise.resolve(result).then((output) => (end(output), output), fail);
  } catch (error) {
    return fail(error);
  }
}

async function* watchedStream(outputs: AsyncIterable<unknown>, { end, leave }: Watcher): AsyncIterable<unknown> {
  let last: unknown;
  try {
    for await (last of outputs) yield last;
    end(last);
  } catch (error) {
    end(error, false);
    throw error;
  } finally {
    leave();
  }
}
