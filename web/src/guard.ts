// A function that runs only after an approval.

import { DeniedError } from "./errors.js";
import { type Call, contextOf, type Session } from "./session.js";
import { refuseUnknown } from "./sources.js";
import type { ApprovalRequest, Context, Decision } from "./types.js";

/** What a person should know of a question, besides its decision and its params. */
export interface Question {
  toolId: string;
  /** From the manifest or the policy. It is empty if nothing describes the tool. */
  description: string;
  /** If true, the decision's reason says what a yes covers. If false, a yes covers only this call. */
  keepsAnswers: boolean;
  /** Fires when the caller stops waiting. */
  signal?: AbortSignal | undefined;
}

export interface GuardOptions<Params, Result = unknown> {
  /** The rest of each request, such as `caller`. A function is asked anew for every call. */
  context?: Context | ((params: Params) => Context) | undefined;
  /** Asks a person about a deny with `needs_human`. A `true` covers the objections that it was shown. */
  confirm?: ((decision: Decision, params: Params, question?: Question) => boolean | Promise<boolean>) | undefined;
  /** Whether a result means success. Without it, only a tool that throws is known to have failed. */
  succeeded?: ((result: Result) => boolean) | undefined;
}

/** What a guarded tool is told besides its params. */
export interface GuardedCall {
  /** The approval, or else the question that a person has said yes to. */
  decision: Decision;
  /** The request as it was judged. Take `caller.dry_run` from here. */
  request: ApprovalRequest;
  signal: AbortSignal | undefined;
}

export type Tool<Params, Result> = (params: Params, call: GuardedCall) => Result | Promise<Result>;
export type Guarded<Params, Result> = (
  params: Params,
  options?: { signal?: AbortSignal | undefined },
) => Promise<Result>;

let callsSoFar = 0;

/** @internal */
export function guard<Params extends object, Result>(
  session: Session,
  toolId: string,
  tool: Tool<Params, Result>,
  { context = {}, confirm, succeeded, ...unknown }: GuardOptions<Params, Result> = {},
): Guarded<Params, Result> {
  refuseUnknown(unknown);
  const { decider } = session;
  const asks = confirm ? "person" : "nobody";
  const keepsAnswers = session.keeps === "answers";

  /** Throws unless the call may run. */
  async function admit(call: Call, copy: () => Params, signal: AbortSignal | undefined): Promise<GuardedCall> {
    let ruling = await session.begin(call.id, session.requestOf(call), { asks, signal });
    let shown: Decision | undefined;
    while (ruling.action === "ask_person") {
      shown = ruling.decision;
      const question = { toolId, description: decider.tool(toolId, {}).description, keepsAnswers, signal };
      const answer: unknown = !signal?.aborted && (await confirm?.(structuredClone(shown), copy(), question));
      ruling = session.answer(call, answer === true ? "yes" : "no", asks);
    }
    if (ruling.action !== "run") throw new DeniedError(ruling.decision);
    return { decision: shown ?? ruling.decision, request: JSON.parse(ruling.request) as ApprovalRequest, signal };
  }

  return async (given, { signal } = {}) => {
    const text = decider.requireText({ params: given });
    const copy = () => (JSON.parse(text) as { params: Params }).params;
    const call: Call = {
      id: `guard ${++callsSoFar}`,
      toolId,
      params: copy(),
      context: () => contextOf(context, given),
    };
    try {
      const admitted = await admit(call, copy, signal);
      signal?.throwIfAborted();
      let result: Result;
      try {
        result = await tool(copy(), admitted);
      } catch (error) {
        session.end(call, error, false);
        throw error;
      }
      session.end(call, result, succeeded?.(result));
      return result;
    } catch (error) {
      session.giveUp(call.id, error);
      throw error;
    }
  };
}
