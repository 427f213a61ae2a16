// The calls of one conversation. Each is reviewed with the core's history, and then added to it.

import type { Decider } from "./decider.js";
import type { Core } from "./engine.js";
import { DeniedError } from "./errors.js";
import { isPlainObject } from "./json.js";
import type { Context, Decision } from "./types.js";

export interface Call {
  toolId: string;
  params: unknown;
  /** It is asked anew for each review. */
  context: () => Context;
}

export interface Reviewed {
  request: string;
  decision: Decision;
}

/** `success` is left out where the library does not tell. */
export type End = (output: unknown, success?: boolean) => void;

type Blocks = Record<string, Record<string, unknown>>;

/** A call that has been counted cannot become a loop while it waits. */
const UNCOUNTED = { loop_guard: null, consecutive_failures: null };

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
    readonly keepsAnswers: boolean,
    /** The core's own JSON. */
    public history?: string,
  ) {
    this.#evidence();
  }

  hear(request: string): void {
    this.#change((core) => core.afterRequest(this.history, request.toWellFormed()));
  }

  /** Throws a `DeniedError` for params that are no plain data. */
  async review(call: Call, signal?: AbortSignal): Promise<Reviewed> {
    const request = this.#counted(call);
    return { request, decision: await this.decider.decide(request, signal) };
  }

  reviewByRules(call: Call): Reviewed {
    const request = this.#counted(call);
    return { request, decision: this.decider.byRules(request) };
  }

  /** The policy and the context may have changed since the first review. */
  reviewAgain(call: Call): Reviewed {
    const evidence = this.#evidence();
    evidence.session_evidence = { ...evidence.session_evidence, ...UNCOUNTED };
    const request = this.#request(call, evidence);
    return { request, decision: this.decider.byRules(request) };
  }

  seeYes(shown: Decision): void {
    const kept = this.keepsAnswers ? shown : { ...shown, remembers: [] };
    this.#change((core) => core.afterYes(this.history, JSON.stringify(kept)));
  }

  refusal({ toolId }: Call, decision: Decision): DeniedError {
    this.#change((core) => core.afterRefusal(this.history, toolId, JSON.stringify(decision)));
    return new DeniedError(decision);
  }

  start(call: Call, decision: Decision): End {
    const text = this.#textOf(call);
    this.#change((core) => core.afterStart(this.history, text, JSON.stringify(decision)));
    return (output, success) => {
      const outputText = comparable(output);
      this.#change((core) => core.afterEnd(this.history, call.toolId, text, outputText, success));
    };
  }

  #counted(call: Call): string {
    const text = this.#textOf(call);
    this.#change((core) => core.afterCall(this.history, text));
    return this.#request(call, this.#evidence());
  }

  #textOf({ toolId, params }: Call): string {
    return this.decider.requireText({ tool_id: toolId, params });
  }

  /** What the context says of a block's key stands in for what the history says. */
  #request({ toolId, params, context }: Call, evidence: Blocks): string {
    const request: Record<string, unknown> = { ...context() };
    for (const [name, known] of Object.entries(evidence)) {
      const block = request[name] ?? {};
      request[name] = isPlainObject(block) ? { ...known, ...block } : block;
    }
    return this.decider.requireText({ ...request, tool_call: { tool_id: toolId, params } });
  }

  #evidence(): Blocks {
    return JSON.parse(this.decider.engine.enter((core) => core.evidence(this.history, this.keepsAnswers))) as Blocks;
  }

  #change(step: (core: Core) => string): void {
    this.history = this.decider.engine.enter(step);
  }
}

/** The loop guard compares these. An output that cannot be written down counts as new. */
function comparable(output: unknown): string {
  try {
    return JSON.stringify([output instanceof Error ? output.message : output]);
  } catch {
    return String(Math.random());
  }
}
