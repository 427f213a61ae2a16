import { check, covers, internalError, invalidRequest } from "../generated/toolgate.js";
import { enter, loadWasm } from "./engine.js";
import { DeniedError, messageOf } from "./errors.js";
import { isPlainObject, jsonText } from "./json.js";
import { ask, type Model } from "./model.js";
import { Policy } from "./policy.js";
import { type PolicyOptions, refuseUnknown, sourcesOf } from "./sources.js";
import type { ApprovalRequest, Caller, Decision, Listing, Problem, Prompt } from "./types.js";

/** `setTimeout` fires at once beyond this. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export interface GateOptions extends PolicyOptions {
  /** With none, the calls that the rules leave open go to a person. */
  model?: Model | undefined;
  /** How long the model may take. The default is 30,000. */
  timeoutMs?: number | undefined;
}

export interface DecideOptions {
  /** Stops the wait for the model, which gives a deny. */
  signal?: AbortSignal | undefined;
  /** Stands in for the gate's own model. */
  model?: Model | undefined;
  /** For a request that the agent wrote: all but `tool_call` can only make the decision stricter. */
  tightenOnly?: boolean | undefined;
}

/** A request without its call. */
export type Context = Omit<ApprovalRequest, "tool_call">;

export interface GuardOptions<Params> {
  /** The rest of each request, such as `caller`. A function is asked anew for every call. */
  context?: Context | ((params: Params) => Context) | undefined;
  /** Asks a person about a deny with `needs_human`. A `true` covers the objections that it was shown. */
  confirm?: ((decision: Decision, params: Params) => boolean | Promise<boolean>) | undefined;
}

/** What a guarded tool is told besides its params. */
export interface GuardedCall {
  decision: Decision;
  /** The request as it was judged. Take `caller.dry_run` from here. */
  request: ApprovalRequest;
  signal: AbortSignal | undefined;
}

/** Reads the policy once. Rejects with a `PolicyError` if it has errors. */
export async function createGate({ model, timeoutMs = 30_000, ...options }: GateOptions = {}): Promise<Gate> {
  if (!(Number.isFinite(timeoutMs) && timeoutMs > 0 && timeoutMs <= LONGEST_TIMEOUT_MS)) {
    throw new RangeError(`timeoutMs must be a number above 0 and at most ${LONGEST_TIMEOUT_MS}`);
  }
  const sources = sourcesOf(options);
  await loadWasm();
  return new Gate(new Policy(sources), model, timeoutMs);
}

/** The errors that `createGate` would give or, if there are none, warnings about likely mistakes. */
export async function checkPolicy(options: PolicyOptions): Promise<Problem[]> {
  const sources = sourcesOf(options);
  await loadWasm();
  return enter(() => check(sources) as Problem[]);
}

export class Gate {
  readonly #policy: Policy;
  readonly #model: Model | undefined;
  readonly #timeoutMs: number;

  /** @internal */
  constructor(policy: Policy, model: Model | undefined, timeoutMs: number) {
    this.#policy = policy;
    this.#model = model;
    this.#timeoutMs = timeoutMs;
  }

  /** Decides a request, given as an object or JSON text. A bad request and every failure give a deny. */
  async decide(request: ApprovalRequest | string, options: DecideOptions = {}): Promise<Decision> {
    const { signal, model = this.#model, tightenOnly = false, ...unknown } = options;
    refuseUnknown(unknown);
    // WebAssembly would read "true" as false.
    if (typeof tightenOnly !== "boolean") throw new TypeError("tightenOnly must be true or false");
    const text = textOrRefusal(request);
    if (typeof text !== "string") return text;
    try {
      const step = this.#policy.use((policy) => policy.begin(text, tightenOnly) as Decision | Prompt);
      if ("decision" in step) return step;
      const reply = await ask(model, step, this.#timeoutMs, signal);
      const [replyText, failure] = typeof reply === "string" ? [reply] : [reply.message, reply.kind];
      return this.#policy.use((policy) => policy.finish(text, tightenOnly, replyText, failure) as Decision);
    } catch (error) {
      return gateFailure(text, messageOf(error));
    }
  }

  /**
   * What the judge would be shown, even where the rules settle the call.
   * Throws a `DeniedError` for a request that is invalid or too large to show.
   */
  prompt(request: ApprovalRequest | string): Prompt {
    const text = requireText(request);
    const result = this.#policy.use((policy) => policy.prompt(text) as Decision | Prompt);
    if ("decision" in result) throw new DeniedError(result);
    return result;
  }

  /** Every tool, with whether this caller may use it. Throws a `TypeError` for an invalid caller. */
  tools(caller: Caller | string = {}): Listing {
    const text = jsonText(caller);
    const result = this.#policy.use((policy) => policy.tools(text) as Listing | string);
    if (typeof result === "string") throw new TypeError(result);
    return result;
  }

  /**
   * Wraps a tool so that it runs only after an approval, and only with the params that were judged:
   * it gets a copy that later changes to the original do not reach. A refusal rejects with a `DeniedError`.
   */
  guard<Params extends object, Result>(
    toolId: string,
    tool: (params: Params, call: GuardedCall) => Result | Promise<Result>,
    { context = {}, confirm, ...unknown }: GuardOptions<Params> = {},
  ): (params: Params, options?: { signal?: AbortSignal | undefined }) => Promise<Result> {
    refuseUnknown(unknown);
    return async (params, { signal } = {}) => {
      const requestWith = (judgedParams: Params) => {
        const rest: unknown = typeof context === "function" ? context(params) : context;
        // Spreading a promise would drop the caller's limits without a word.
        if (!isPlainObject(rest)) throw new TypeError("context must be a plain object, and not a promise of one");
        return requireText({ ...rest, tool_call: { tool_id: toolId, params: judgedParams } });
      };
      let text = requestWith(params);
      const judged = () => JSON.parse(text) as ApprovalRequest & { tool_call: { params: Params } };

      let decision = await this.decide(text, { signal });
      while (decision.decision !== "approve") {
        const shown = JSON.stringify(decision);
        const mayAsk = decision.needs_human && !signal?.aborted;
        const answer: unknown = mayAsk && (await confirm?.(decision, judged().tool_call.params));
        if (answer !== true) throw new DeniedError(decision);
        // The context may have changed while the person thought.
        text = requestWith(judged().tool_call.params);
        const now = await this.decide(text, { model: notAskedAgain });
        if (enter(() => covers(shown, JSON.stringify(now)))) break;
        decision = now;
      }
      signal?.throwIfAborted();
      const request = judged();
      return tool(request.tool_call.params, { decision, request, signal });
    };
  }
}

function notAskedAgain(): never {
  throw new Error("it is not asked again after a person's answer");
}

function textOrRefusal(request: unknown): string | Decision {
  try {
    return jsonText(request);
  } catch (error) {
    return enter(() => invalidRequest("", messageOf(error)) as Decision);
  }
}

function requireText(request: unknown): string {
  const text = textOrRefusal(request);
  if (typeof text !== "string") throw new DeniedError(text);
  return text;
}

function gateFailure(request: string, cause: string): Decision {
  try {
    return enter(() => internalError(request, cause) as Decision);
  } catch {
    // The request alone does not fit in memory.
    return enter(() => internalError("", cause) as Decision);
  }
}
