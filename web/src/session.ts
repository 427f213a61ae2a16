// One conversation with the core's state machine: keep its state, send an event, and hand on the action.

import type { Action } from "../generated/action.js";
import type { Answer, Asks, Event, Input, Keeps } from "../generated/input.js";
import type { Decider } from "./decider.js";
import { messageOf } from "./errors.js";
import { comparable, isPlainObject } from "./json.js";
import { ask, type Model } from "./model.js";
import type { Context, Decision } from "./types.js";

export interface Call {
  /** No two calls that are under way may share one. */
  id: string;
  toolId: string;
  params: unknown;
  /** It is asked anew after an answer. */
  context: () => Context;
}

export interface Terms {
  asks: Asks;
  signal?: AbortSignal | undefined;
  /** Stands in for the gate's own. */
  model?: Model | undefined;
  tightenOnly?: boolean;
}

/** What to do about a call, once the judge has had its say. */
export interface Ruling {
  action: "run" | "ask_person" | "refuse";
  decision: Decision;
  /** As it was judged. */
  request: string;
}

interface Stepped {
  action: Action;
  request: string;
}

/** Reads a `context` option, which may be a function of these arguments. */
export function contextOf<Given extends unknown[]>(
  option: Context | ((...given: Given) => Context),
  ...given: Given
): Context {
  const context: unknown = typeof option === "function" ? option(...given) : option;
  // Spreading a promise would drop the caller's limits without a word.
  if (!isPlainObject(context)) throw new TypeError("context must be a plain object, and not a promise of one");
  return context;
}

export class Session {
  constructor(
    readonly decider: Decider,
    readonly keeps: Keeps,
    public state = "",
  ) {}

  /** Throws a `DeniedError` for params that are no plain data. */
  requestOf({ toolId, params, context }: Call): string {
    return this.decider.requireText({ ...context(), tool_call: { tool_id: toolId, params } });
  }

  async begin(id: string, request: string, terms: Terms): Promise<Ruling> {
    const { model = this.decider.judging.model, signal } = terms;
    const first = this.#sendOrGiveUp({ call: {} }, id, request, terms);
    if (!(model && typeof first.action === "object" && "ask_judge" in first.action)) return rulingIn(first);
    const verdict = await ask(model, first.action.ask_judge, this.decider.judging.timeoutMs, signal);
    return rulingIn(this.#sendOrGiveUp({ verdict }, id, request, terms));
  }

  answer(call: Call, says: Answer, asks: Asks): Ruling {
    return rulingIn(this.#sendOrGiveUp({ answer: { says } }, call.id, this.requestOf(call), { asks }));
  }

  /** `success` is left out where the library does not tell. */
  end({ id }: Call, output: unknown, success: boolean | undefined): void {
    this.#sendOrGiveUp({ ran: { output: comparable(output), success } }, id);
  }

  giveUp(id: string, cause: unknown): Action {
    const failure = messageOf(cause);
    try {
      return this.tell({ failure }, id);
    } catch {
      // The state alone does not fit in memory.
      return { refuse: this.decider.engine.enter((core) => core.internalError(failure) as Required<Decision>) };
    }
  }

  /** For an event that needs no request. Throws a `TypeError` if the state cannot be read. */
  tell(event: Event, id = ""): Action {
    return this.#send(event, id).action;
  }

  #sendOrGiveUp(event: Event, id: string, request = "", terms?: Terms): Stepped {
    try {
      return this.#send(event, id, request, terms);
    } catch (error) {
      return { action: this.giveUp(id, error), request };
    }
  }

  #send(event: Event, id: string, request = "", terms: Terms = { asks: "nobody" }): Stepped {
    const { asks, model = this.decider.judging.model, tightenOnly } = terms;
    const host = { asks, has_judge: Boolean(model), keeps: this.keeps };
    const now = Math.floor(Date.now() / 1000);
    const input = JSON.stringify({ event, call_id: id, now, host, tighten_only: tightenOnly } satisfies Input);
    const [state, action, judged = request] = this.decider.use(
      (policy) => policy.step(this.state, input, request) as [string, Action, string | undefined] | string,
    );
    this.state = state;
    return { action, request: judged };
  }
}

/** This host has said that it has no inbox and no agent to leave a call to. */
function rulingIn({ action, request }: Stepped): Ruling {
  if (typeof action === "object") {
    if ("run" in action) return { action: "run", decision: action.run, request };
    if ("ask_person" in action) return { action: "ask_person", decision: action.ask_person, request };
    if ("refuse" in action) return { action: "refuse", decision: action.refuse, request };
  }
  throw new Error(`the package cannot carry out ${JSON.stringify(action)}`);
}
