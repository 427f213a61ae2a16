export type { Decision } from "../generated/decision.js";
export type { ListedTool, Listing } from "../generated/listing.js";
export type { Problem } from "../generated/problem.js";
export type { Prompt } from "../generated/prompt.js";
export type { Objection, Review } from "../generated/review.js";
export type { ApprovalRequest, Caller } from "../generated/request.js";
