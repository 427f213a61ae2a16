import { Loaded } from "../generated/toolgate.js";
import { enter, generation } from "./engine.js";
import { PolicyError } from "./errors.js";
import type { Source } from "./sources.js";
import type { Problem } from "./types.js";

/** A loaded policy that outlives the instance. */
export class Policy {
  #loaded: Loaded;
  #generation: number;
  readonly #sources: Source[];

  constructor(sources: Source[]) {
    this.#sources = sources;
    const loaded = enter(() => Loaded.load(sources) as Loaded | Problem[]);
    if (Array.isArray(loaded)) throw new PolicyError(loaded);
    this.#loaded = loaded;
    this.#generation = generation;
  }

  use<T>(call: (loaded: Loaded) => T): T {
    return enter(() => {
      if (this.#generation !== generation) {
        this.#loaded = Loaded.load(this.#sources) as Loaded;
        this.#generation = generation;
      }
      return call(this.#loaded);
    });
  }
}
