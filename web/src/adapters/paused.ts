// For a library that asks first whether a call must wait for a person, and executes it in a later step.

import { DeniedError } from "../errors.js";
import type { Call, Session } from "../session.js";

/** Nothing tells of a call that the library drops between its two steps. */
const MOST_REFUSALS = 1000;

export class PausedCalls {
  /** The first step can only pause or go on, so a refusal waits here for the second. Oldest first. */
  readonly #refusals = new Map<string, DeniedError>();

  constructor(readonly session: Session) {}

  /** `own` is the tool's own wish to pause, which counts for a call that the gate approves. */
  async mustPause(call: Call, own: () => boolean | PromiseLike<boolean>): Promise<boolean> {
    const { session } = this;
    this.#refusals.delete(call.id);
    try {
      const { action, decision } = await session.begin(call.id, session.requestOf(call), { asks: "person" });
      if (action === "refuse") throw new DeniedError(decision);
      return action === "ask_person" || (await own());
    } catch (error) {
      session.giveUp(call.id, error);
      if (!(error instanceof DeniedError)) throw error;
      this.#refusals.set(call.id, error);
      for (const oldest of [...this.#refusals.keys()].slice(0, -MOST_REFUSALS)) this.#refusals.delete(oldest);
      return false;
    }
  }

  /** Throws unless the call may run at this moment. */
  admit(call: Call, hasYes: boolean, signal?: AbortSignal): void {
    const refusal = this.#refusals.get(call.id);
    this.#refusals.delete(call.id);
    try {
      signal?.throwIfAborted();
      if (refusal) throw refusal;
      const { action, decision } = this.session.answer(call, hasYes ? "yes" : "nothing", "nobody");
      if (action !== "run") throw new DeniedError(decision);
    } catch (error) {
      this.session.giveUp(call.id, error);
      throw error;
    }
  }
}
