// The WebAssembly instance that all gates of one build share, and its replacement after a trap.

/** @internal */
export type Core = typeof import("../generated/toolgate.js");

export type Wasm = URL | string | Response | BufferSource | WebAssembly.Module;

let readOwnWasm = (url: URL): Wasm | Promise<Wasm> => url;

export function readWasmWith(reader: typeof readOwnWasm): void {
  readOwnWasm = reader;
}

/** @internal */
export class Engine {
  /** Counts instances, so that a policy knows when its own is gone. */
  generation = 0;
  readonly #core: Core;
  readonly #ownWasm: () => URL;
  #loading: Promise<unknown> | undefined;
  #hasTrapped = false;

  constructor(core: Core, ownWasm: () => URL) {
    this.#core = core;
    this.#ownWasm = ownWasm;
  }

  async load(wasm?: Wasm): Promise<void> {
    this.#loading ??= this.#core
      .default({ module_or_path: wasm ?? readOwnWasm(this.#ownWasm()) })
      .catch((error: unknown) => {
        this.#loading = undefined;
        throw error;
      });
    await this.#loading;
  }

  /** Runs a call into the instance. A throw may leave its memory in any state, so the next call gets a new one. */
  enter<T>(call: (core: Core) => T): T {
    if (this.#hasTrapped) {
      this.#core.__wbg_reset_state();
      this.generation += 1;
    }
    this.#hasTrapped = true;
    const result = call(this.#core);
    this.#hasTrapped = false;
    return result;
  }
}
