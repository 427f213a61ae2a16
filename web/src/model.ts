import type { ModelReply } from "../generated/input.js";
import { messageOf, ModelError } from "./errors.js";
import type { Prompt } from "./types.js";

/**
 * The judge: gives the text of the model's reply. `signal` fires when the gate stops waiting.
 * The message of an error that it throws goes into the decision's reason, so keep keys out of it.
 */
export type Model = (prompt: Prompt, options: { signal: AbortSignal }) => string | Promise<string>;

/** The model's reply, or why there is none. It ends in time even if the model ignores its signal. */
export async function ask(
  model: Model,
  prompt: Prompt,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<ModelReply> {
  const aborted = "the caller stopped waiting for it";
  const late = `it did not answer within ${timeoutMs} ms`;
  if (signal?.aborted) return { unavailable: aborted };

  const waiting = new AbortController();
  const stopped = new Promise<never>((_, reject) => {
    waiting.signal.addEventListener("abort", () => reject(waiting.signal.reason as ModelError));
  });
  const onAbort = () => waiting.abort(new ModelError("unavailable", aborted));
  signal?.addEventListener("abort", onAbort);
  const deadline = performance.now() + timeoutMs;
  const timer = setTimeout(() => waiting.abort(new ModelError("unavailable", late)), timeoutMs);
  try {
    const answer = (async () => model(prompt, { signal: waiting.signal }))();
    const reply: unknown = await Promise.race([stopped, answer]);
    // A model that blocks the thread keeps the timer from firing.
    if (performance.now() > deadline) return { unavailable: late };
    return typeof reply === "string" ? { text: reply } : { invalid: "the model function returned no string" };
  } catch (error) {
    const cause = messageOf(error);
    return error instanceof ModelError && error.kind === "invalid" ? { invalid: cause } : { unavailable: cause };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  }
}
