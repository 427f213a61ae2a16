// The one WebAssembly instance that all gates share, and its replacement after a trap.

import instantiate, { __wbg_reset_state } from "../generated/toolgate.js";

type Wasm = URL | string | Response | BufferSource | WebAssembly.Module;

let readOwnWasm = (url: URL): Wasm | Promise<Wasm> => url;
let loading: Promise<unknown> | undefined;
/** Counts instances, so that a policy knows when its own is gone. */
export let generation = 0;
let hasTrapped = false;

export function readWasmWith(reader: typeof readOwnWasm): void {
  readOwnWasm = reader;
}

/**
 * Loads the WebAssembly module, once. `createGate` does so by itself: call this first only where
 * a bundler or platform keeps `toolgate/toolgate.wasm` somewhere else.
 */
export async function loadWasm(wasm?: Wasm): Promise<void> {
  loading ??= instantiate({
    module_or_path: wasm ?? readOwnWasm(new URL("../generated/toolgate_bg.wasm", import.meta.url)),
  }).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  await loading;
}

/** Runs a call into the instance. A throw may leave its memory in any state, so the next call gets a new one. */
export function enter<T>(call: () => T): T {
  if (hasTrapped) {
    __wbg_reset_state();
    generation += 1;
  }
  hasTrapped = true;
  const result = call();
  hasTrapped = false;
  return result;
}
