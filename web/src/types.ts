import type { Review } from "../generated/review.js";

export type { ListedTool, Listing } from "../generated/listing.js";
export type { Problem } from "../generated/problem.js";
export type { Prompt } from "../generated/prompt.js";
export type { Objection } from "../generated/review.js";
export type { ApprovalRequest, Caller } from "../generated/request.js";

/** `decide` always gives `objections`. It is optional so that a program can make a decision of its own without it. */
export type Decision = Omit<Review, "objections"> & Partial<Pick<Review, "objections">>;
