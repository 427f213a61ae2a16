// The policy of the moment and the judge, which all conversations of a gate share.

import type { Engine } from "./engine.js";
import { DeniedError, messageOf } from "./errors.js";
import { jsonText } from "./json.js";
import type { Model } from "./model.js";
import { Policy } from "./policy.js";
import { type Files, inOrder } from "./sources.js";
import type { Caller, Decision, ListedTool } from "./types.js";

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
      return this.engine.enter((core) => core.invalidRequest(messageOf(error)) as Decision);
    }
  }

  requireText(request: unknown): string {
    const text = this.textOrRefusal(request);
    if (typeof text !== "string") throw new DeniedError(text);
    return text;
  }
}
