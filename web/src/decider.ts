// The policy of the moment, and the way of a request through it. It knows no conversation.

import type { Engine } from "./engine.js";
import { DeniedError, messageOf, ModelError } from "./errors.js";
import { jsonText } from "./json.js";
import { ask, type Model } from "./model.js";
import { Policy } from "./policy.js";
import { type Files, inOrder } from "./sources.js";
import type { Caller, Decision, ListedTool, Prompt } from "./types.js";

const NOT_ASKED = new ModelError("unavailable", "it is not asked at this step");
const UNSETTLED = new ModelError("unavailable", "the policy changed each time that it was asked");
const MOST_ASKED = 3;

export interface Judging {
  model: Model | undefined;
  timeoutMs: number;
}

export class Decider {
  policy: Policy;
  #files: Files;

  constructor(
    readonly engine: Engine,
    files: Files,
    readonly judging: Judging,
  ) {
    this.policy = new Policy(engine, inOrder(files));
    this.#files = files;
  }

  /** Changes nothing if it throws. */
  replace(changed: Files): void {
    const [files, old] = [{ ...this.#files, ...changed }, this.policy];
    this.policy = new Policy(this.engine, inOrder(files));
    this.#files = files;
    old.free();
  }

  async decide(request: string, signal?: AbortSignal, model = this.judging.model, tightenOnly = false) {
    try {
      let step = this.#begin(request, tightenOnly);
      for (let asked = 0; asked < MOST_ASKED; asked += 1) {
        if ("decision" in step) return step;
        const [{ chatml }, policy] = [step, this.policy];
        const reply = await ask(model, step, this.judging.timeoutMs, signal);
        // A reply is no verdict on a note that came while the model thought.
        if (this.policy !== policy) step = this.#begin(request, tightenOnly);
        if ("chatml" in step && step.chatml === chatml) return this.#finish(request, tightenOnly, reply);
      }
      return this.#finish(request, tightenOnly, UNSETTLED);
    } catch (error) {
      return this.#failure(request, messageOf(error));
    }
  }

  byRules(request: string): Decision {
    try {
      return this.#finish(request, false, NOT_ASKED);
    } catch (error) {
      return this.#failure(request, messageOf(error));
    }
  }

  /** Whether a yes to `shown`, or the judge's approval in it, lets the call run now. */
  covers(shown: Decision, now: Decision): boolean {
    return this.engine.enter((core) => core.covers(JSON.stringify(shown), JSON.stringify(now)));
  }

  tool(toolId: string, caller: Caller | null | undefined): ListedTool {
    const text = jsonText(caller ?? {});
    const tool = this.policy.use((policy) => policy.tool(toolId, text) as ListedTool | string);
    if (typeof tool === "string") throw new TypeError(tool);
    return tool;
  }

  textOrRefusal(request: unknown): string | Decision {
    try {
      return jsonText(request);
    } catch (error) {
      return this.engine.enter((core) => core.invalidRequest("", messageOf(error)) as Decision);
    }
  }

  requireText(request: unknown): string {
    const text = this.textOrRefusal(request);
    if (typeof text !== "string") throw new DeniedError(text);
    return text;
  }

  #begin(request: string, tightenOnly: boolean): Decision | Prompt {
    return this.policy.use((policy) => policy.begin(request, tightenOnly) as Decision | Prompt);
  }

  #finish(request: string, tightenOnly: boolean, reply: string | ModelError): Decision {
    const [text, failure] = typeof reply === "string" ? [reply] : [reply.message, reply.kind];
    return this.policy.use((policy) => policy.finish(request, tightenOnly, text, failure) as Decision);
  }

  #failure(request: string, cause: string): Decision {
    try {
      return this.engine.enter((core) => core.internalError(request, cause) as Decision);
    } catch {
      // The request alone does not fit in memory.
      return this.engine.enter((core) => core.internalError("", cause) as Decision);
    }
  }
}
