import { messageOf, ModelError } from "./errors.js";
import type { Prompt } from "./types.js";

/**
 * The judge: gives the text of the model's reply. `signal` fires when the gate stops waiting.
 * The message of an error that it throws goes into the decision's reason, so keep keys out of it.
 */
export type Model = (prompt: Prompt, options: { signal: AbortSignal }) => string | Promise<string>;

/** The model's reply, or why there is none. It ends in time even if the model ignores its signal. */
export async function ask(
  model: Model | undefined,
  prompt: Prompt,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<string | ModelError> {
  if (!model) return new ModelError("unavailable", "no model is set up");
  const aborted = () => new ModelError("unavailable", "the caller stopped waiting for it");
  const late = () => new ModelError("unavailable", `it did not answer within ${timeoutMs} ms`);
  if (signal?.aborted) return aborted();

  const waiting = new AbortController();
  const stopped = new Promise<never>((_, reject) => {
    waiting.signal.addEventListener("abort", () => reject(waiting.signal.reason as ModelError));
  });
  const onAbort = () => waiting.abort(aborted());
  signal?.addEventListener("abort", onAbort);
  const deadline = performance.now() + timeoutMs;
  const timer = setTimeout(() => waiting.abort(late()), timeoutMs);
  try {
    const answer = (async () => model(prompt, { signal: waiting.signal }))();
    const reply: unknown = await Promise.race([stopped, answer]);
    // A model that blocks the thread keeps the timer from firing.
    if (performance.now() > deadline) return late();
    return typeof reply === "string" ? reply : new ModelError("invalid", "the model function returned no string");
  } catch (error) {
    return error instanceof ModelError ? error : new ModelError("unavailable", messageOf(error));
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  }
}
