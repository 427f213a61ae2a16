// What both builds export.

export { anthropicModel, type AnthropicOptions } from "./anthropic.js";
export type { Conversation } from "./conversation.js";
export { DeniedError, ModelError, PolicyError } from "./errors.js";
export type { DecideOptions, Gate, GateOptions } from "./gate.js";
export type { GuardedCall, GuardOptions, Question } from "./guard.js";
export type { Model } from "./model.js";
export type { Note } from "./notes.js";
export { openAiModel, type OpenAiOptions } from "./openai.js";
export type { PolicyOptions, Source } from "./sources.js";
export type * from "./types.js";
