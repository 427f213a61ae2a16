// A draft in a link's fragment, which reaches no server. Nothing about the model goes in: not its
// key, and not its address, to which someone else's link could otherwise lead that key.

import { type Appearance, appearanceIn, linkTo } from "./appearance.js";
import { EXAMPLES, FIELDS, type Fields, FIRST } from "./examples.js";
import { caseOf, type Draft, isReplyStale, untouched } from "./state.js";

const VERSION = "3";
/** It marks a reply that was given for another call. */
const STALE = "stale";
/** It comes last, so a link that was cut short lacks it. */
const END = "end";

export function fragmentOf(draft: Draft, appearance: Appearance): string {
  const link = new URLSearchParams([["v", VERSION], ["example", draft.example.id], ...linkTo(appearance)]);
  for (const [field, text] of Object.entries(draft.edits)) link.set(field, text);
  link.set(STALE, isReplyStale(draft) ? "1" : "0");
  link.set(END, "1");
  return `#${link.toString()}`;
}

/** Gives nothing for a fragment that these pages did not write. */
export function draftIn(link: URLSearchParams): Draft | undefined {
  if (link.size === linkTo(appearanceIn(link)).size) return untouched(FIRST);
  const [version, example] = [link.get("v"), EXAMPLES.find(({ id }) => id === link.get("example"))];
  // Release 0.1.0 wrote version 1, which has no mark at its end.
  const isWhole = version === "1" || ((version === "2" || version === VERSION) && link.get(END) === "1");
  if (!isWhole || !example) return undefined;
  const edits: Partial<Fields> = {};
  for (const field of FIELDS) if (link.has(field)) edits[field] = link.get(field) ?? "";
  // Earlier versions kept an example's note in its policy or its request.
  if (version !== VERSION && link.has(example === FIRST ? "policy" : "request")) edits.note = "";
  // They also let a reply outlive its call, so theirs counts only for the example itself.
  return { example, edits, replyCase: caseOf(link.get(STALE) === "0" ? edits : {}) };
}
