import type { ApprovalRequest } from "../generated/request.js";
import type { Review } from "../generated/review.js";

export type { ListedTool, Listing } from "../generated/listing.js";
export type { Problem } from "../generated/problem.js";
export type { Prompt } from "../generated/prompt.js";
export type { NoteReading } from "../generated/reading.js";
export type { Objection } from "../generated/review.js";
export type { ApprovalRequest, Caller } from "../generated/request.js";

/** A request without its call. */
export type Context = Omit<ApprovalRequest, "tool_call">;

type Later = "objections" | "is_grave";

/** `decide` always gives the later fields. They are optional so that a program can make a decision without them. */
export type Decision = Omit<Review, Later> & Partial<Pick<Review, Later>>;
