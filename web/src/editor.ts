// The small build, which has no shell analysis.

import * as core from "../generated/editor.js";
import { Engine, type Wasm } from "./engine.js";
import { checkPolicyOn, createGateOn, type Gate, type GateOptions } from "./gate.js";
import type { PolicyOptions } from "./sources.js";
import type { Problem } from "./types.js";

export * from "./common.js";

const engine = new Engine(core, () => new URL("../generated/editor_bg.wasm", import.meta.url));

/** A gate that denies every call which runs a command, and decides all others as the full build does. */
export function createGate(options?: GateOptions): Promise<Gate> {
  return createGateOn(engine, options);
}

/** Errors or, if there are none, warnings. A rule's examples are not tried where they run a command. */
export function checkPolicy(options: PolicyOptions): Promise<Problem[]> {
  return checkPolicyOn(engine, options);
}

/** Call this first only where a bundler or platform keeps `toolgate/editor.wasm` somewhere else. */
export function loadWasm(wasm?: Wasm): Promise<void> {
  return engine.load(wasm);
}
