import type { Loaded } from "../generated/toolgate.js";
import type { Engine } from "./engine.js";
import { PolicyError } from "./errors.js";
import type { Source } from "./sources.js";
import type { Problem } from "./types.js";

/** A loaded policy that outlives the instance. */
export class Policy {
  #loaded: Loaded;
  #generation: number;
  readonly #engine: Engine;
  readonly #sources: Source[];

  constructor(engine: Engine, sources: Source[]) {
    this.#engine = engine;
    this.#sources = sources;
    const loaded = engine.enter((core) => core.Loaded.load(sources) as Loaded | Problem[]);
    if (Array.isArray(loaded)) throw new PolicyError(loaded);
    this.#loaded = loaded;
    this.#generation = engine.generation;
  }

  use<T>(call: (loaded: Loaded) => T): T {
    return this.#engine.enter((core) => {
      if (this.#generation !== this.#engine.generation) {
        this.#loaded = core.Loaded.load(this.#sources) as Loaded;
        this.#generation = this.#engine.generation;
      }
      return call(this.#loaded);
    });
  }

  /** The garbage collector does not see how much of the instance's memory a policy holds. */
  free(): void {
    this.#engine.enter(() => {
      if (this.#generation === this.#engine.generation) this.#loaded.free();
    });
  }
}
