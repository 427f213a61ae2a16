import type { Decision, Problem } from "./types.js";

/** A policy, manifest or profile has errors. */
export class PolicyError extends Error {
  override readonly name = "PolicyError";

  constructor(readonly problems: Problem[]) {
    super(problems.map(describe).join("\n"));
  }
}

function describe({ source, line, message, help }: Problem): string {
  return `${source}${line ? `:${line}` : ""}: ${message}${help ? ` (${help})` : ""}`;
}

/** The gate refused. The message is the decision's reason, which is meant for the agent. */
export class DeniedError extends Error {
  override readonly name = "DeniedError";

  constructor(readonly decision: Decision) {
    super(decision.reason);
  }
}

/**
 * Why a model has no reply. `invalid`: it answered, but with nothing usable.
 * Any other error that a model throws counts as `unavailable`.
 */
export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    readonly kind: "unavailable" | "invalid",
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(thrown: unknown): string {
  const message: unknown = thrown instanceof Error ? thrown.message : thrown;
  return typeof message === "string" ? message : "it threw a value that is no error";
}
