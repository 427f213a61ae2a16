import * as core from "../generated/toolgate.js";
import { Engine, type Wasm } from "./engine.js";
import { checkPolicyOn, createGateOn, type Gate, type GateOptions } from "./gate.js";
import type { PolicyOptions } from "./sources.js";
import type { Problem } from "./types.js";

export * from "./common.js";

const engine = new Engine(core, () => new URL("../generated/toolgate_bg.wasm", import.meta.url));

/** Reads the policy. Rejects with a `PolicyError` if it has errors. */
export function createGate(options?: GateOptions): Promise<Gate> {
  return createGateOn(engine, options);
}

/** The errors that `createGate` would give or, if there are none, warnings about likely mistakes. */
export function checkPolicy(options: PolicyOptions): Promise<Problem[]> {
  return checkPolicyOn(engine, options);
}

/**
 * Loads the WebAssembly module, once. `createGate` does so by itself: call this first only where
 * a bundler or platform keeps `toolgate/toolgate.wasm` somewhere else.
 */
export function loadWasm(wasm?: Wasm): Promise<void> {
  return engine.load(wasm);
}
