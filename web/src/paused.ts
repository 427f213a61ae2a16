// For a library that asks first whether a call must wait for a person, and runs it in a later step.

import { DeniedError } from "./errors.js";
import type { Call, End, Session } from "./session.js";
import type { Decision } from "./types.js";

const MOST_HELD = 1000;
const NOT_SHOWN =
  "The user's answer does not cover this call as it stands, or the gate has no record of the question. " +
  "Make the call again to ask them.";

export class PausedCalls {
  /** The decision on each call that has yet to run, by the library's id for it, oldest first. */
  readonly held: Map<string, Decision>;

  constructor(
    readonly session: Session,
    held: [string, Decision][] = [],
  ) {
    this.held = new Map(held);
  }

  async review(id: string, call: Call, signal?: AbortSignal): Promise<Decision> {
    this.held.delete(id);
    const { decision } = await this.session.review(call, signal).catch((error: unknown) => {
      if (error instanceof DeniedError) return error;
      throw error;
    });
    // The deny rules have not seen such a call, so nobody is asked.
    if (decision.code === "internal_error") decision.needs_human = false;
    this.held.set(id, decision);
    for (const oldest of [...this.held.keys()].slice(0, -MOST_HELD)) this.held.delete(oldest);
    return decision;
  }

  question(id: string): Decision | undefined {
    const decision = this.held.get(id);
    return decision?.needs_human ? structuredClone(decision) : undefined;
  }

  /** Throws a `DeniedError` unless the call may run at this moment. An answer is good for one run. */
  admit(id: string, call: Call, hasYes: boolean): End {
    const { session } = this;
    const shown = this.held.get(id);
    this.held.delete(id);
    const isApproved = shown?.decision === "approve";
    if (shown && !isApproved && !(shown.needs_human && hasYes)) throw session.refusal(call, shown);

    const { decision } = shown ? session.reviewAgain(call) : session.reviewByRules(call);
    if (shown && session.decider.covers(shown, decision)) {
      if (!isApproved) session.seeYes(shown);
    } else if (decision.decision !== "approve") {
      const reason = hasYes && decision.needs_human ? `${decision.reason} ${NOT_SHOWN}` : decision.reason;
      throw session.refusal(call, { ...decision, reason });
    }
    return session.start(call, decision);
  }
}
