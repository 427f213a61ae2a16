// A function that runs only after an approval.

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

/** @internal */
export function guard<Params extends object, Result>(
  session: Session,
  toolId: string,
  tool: Tool<Params, Result>,
  { context = {}, confirm, succeeded, ...unknown }: GuardOptions<Params, Result> = {},
): Guarded<Params, Result> {
  refuseUnknown(unknown);
  const { decider, keepsAnswers } = session;
  return async (given, { signal } = {}) => {
    const text = decider.requireText({ params: given });
    const copy = () => (JSON.parse(text) as { params: Params }).params;
    const call: Call = { toolId, params: copy(), context: () => contextOf(context, given) };

    let { request, decision } = await session.review(call, signal);
    while (decision.decision !== "approve") {
      const shown = structuredClone(decision);
      const question = () => ({ toolId, description: decider.tool(toolId, {}).description, keepsAnswers, signal });
      const answer: unknown = shown.needs_human && !signal?.aborted && (await confirm?.(decision, copy(), question()));
      if (answer !== true) throw session.refusal(call, shown);
      const again = session.reviewAgain(call);
      request = again.request;
      if (decider.covers(shown, again.decision)) {
        session.seeYes(shown);
        break;
      }
      decision = again.decision;
    }
    signal?.throwIfAborted();

    const end = session.start(call, decision);
    let result: Result;
    try {
      result = await tool(copy(), { decision, request: JSON.parse(request) as ApprovalRequest, signal });
    } catch (error) {
      end(error, false);
      throw error;
    }
    end(result, succeeded?.(result));
    return result;
  };
}
