// What the gate is told of a call that has run.

import type { Ran } from "../../generated/input.js";
import { comparable, isPlainObject } from "../json.js";

/** A longer argument is often a file's content. */
const MOST_ARGUMENT_CHARS = 120;
/** The gate keeps 300, and the outcome must fit after the arguments. */
const MOST_SUBJECT_CHARS = 150;

/** Only `words` may tell of the output, which can hold a secret or text that is meant to sway the judge. */
export function endingOf(params: unknown, output: unknown, success?: boolean, words?: string): Ran {
  const outcome = success === undefined ? "ran" : success ? "finished" : "failed";
  const summary = [subjectOf(params), words ?? outcome].filter(Boolean).join(": ").toWellFormed();
  return { success, summary, output: comparable(output) };
}

/** The short arguments, such as `id="p7", force=true`. */
function subjectOf(params: unknown): string {
  const texts = Object.entries(isPlainObject(params) ? params : {}).flatMap(([name, value]) => {
    const text = JSON.stringify(value) as string | undefined;
    return text && text.length <= MOST_ARGUMENT_CHARS && !text.includes("\\n") ? `${name}=${text}` : [];
  });
  const all = texts.join(", ");
  return all.length > MOST_SUBJECT_CHARS ? `${all.slice(0, MOST_SUBJECT_CHARS)}…` : all;
}
