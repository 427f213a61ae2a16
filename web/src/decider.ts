// The policy of the moment and the judge, which all conversations of a gate share.

import type { Loaded } from "../generated/toolgate.js";
import type { Engine } from "./engine.js";
import { DeniedError, messageOf, PolicyError } from "./errors.js";
import { jsonText } from "./json.js";
import type { Model } from "./model.js";
import { type Files, inOrder } from "./sources.js";
import type { Caller, Decision, ListedTool, Problem } from "./types.js";

export class Decider {
  #files: Files;
  /** It lives in one instance, and is loaded again in the next. */
  #policy: { loaded: Loaded; generation: number };

  constructor(
    readonly engine: Engine,
    files: Files,
    readonly judging: { model: Model | undefined; timeoutMs: number },
  ) {
    [this.#policy, this.#files] = [this.#load(files), files];
  }

  /** Changes nothing if it throws. */
  replace(changed: Files): void {
    const [files, old] = [{ ...this.#files, ...changed }, this.#policy];
    [this.#policy, this.#files] = [this.#load(files), files];
    // The garbage collector does not see how much of the instance's memory a policy holds.
    if (old.generation === this.engine.generation) this.engine.enter(() => old.loaded.free());
  }

  #load(files: Files) {
    const loaded = this.engine.enter((core) => core.Loaded.load(inOrder(files)) as Loaded | Problem[]);
    if (Array.isArray(loaded)) throw new PolicyError(loaded);
    return { loaded, generation: this.engine.generation };
  }

  /** Calls the policy. A string that it gives says what is wrong with an argument, and is thrown as a `TypeError`. */
  use<T extends object>(call: (policy: Loaded) => T | string): T {
    const result = this.engine.enter((core) => {
      const { generation } = this.engine;
      if (this.#policy.generation !== generation) {
        this.#policy = { loaded: core.Loaded.load(inOrder(this.#files)) as Loaded, generation };
      }
      return call(this.#policy.loaded);
    });
    if (typeof result === "string") throw new TypeError(result);
    return result;
  }

  tool(toolId: string, caller: Caller | null | undefined): ListedTool {
    const text = jsonText(caller ?? {});
    return this.use((policy) => policy.tool(toolId, text) as ListedTool | string);
  }

  textOrRefusal(request: unknown): string | Decision {
    try {
      return jsonText(request);
    } catch (error) {
      return this.engine.enter((core) => core.invalidRequest(messageOf(error)) as Decision);
    }
  }

  requireText(request: unknown): string {
    const text = this.textOrRefusal(request);
    if (typeof text !== "string") throw new DeniedError(text);
    return text;
  }
}
