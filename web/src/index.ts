export { anthropicModel, type AnthropicOptions } from "./anthropic.js";
export { loadWasm } from "./engine.js";
export { DeniedError, ModelError, PolicyError } from "./errors.js";
export { checkPolicy, createGate } from "./gate.js";
export type { Context, DecideOptions, Gate, GateOptions, GuardedCall, GuardOptions } from "./gate.js";
export type { Model } from "./model.js";
export { openAiModel, type OpenAiOptions } from "./openai.js";
export type { PolicyOptions, Source } from "./sources.js";
export type * from "./types.js";
