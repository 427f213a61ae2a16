// The state in a link's fragment, which reaches no server. Nothing about the model goes in: not its
// key, and not its address, to which someone else's link could otherwise lead that key.

import { type Appearance, appearanceIn, linkTo } from "./appearance.js";
import { type Example, EXAMPLES, FIELDS, type Fields, fieldsOf, FIRST } from "./examples.js";
import { language } from "./words.js";

const VERSION = "2";
/** It comes last, so a link that was cut short lacks it. */
const END = "end";

export interface State extends Appearance {
  example: Example;
  /** The fields that differ from the example's. */
  edits: Partial<Fields>;
}

export function firstState(): State {
  return { example: FIRST, edits: {} };
}

export function fieldsIn({ example, edits }: State): Fields {
  return { ...fieldsOf(example, language()), ...edits };
}

export function fragmentOf(state: State): string {
  const link = new URLSearchParams([["v", VERSION], ["example", state.example.id], ...linkTo(state)]);
  for (const [field, text] of Object.entries(state.edits)) link.set(field, text);
  link.set(END, "1");
  return `#${link.toString()}`;
}

/** Gives nothing for a fragment that these pages did not write. */
export function stateIn(fragment: string): State | undefined {
  const link = new URLSearchParams(fragment.slice(1));
  const appearance = appearanceIn(link);
  if (link.size === linkTo(appearance).size) return { ...firstState(), ...appearance };
  const example = EXAMPLES.find(({ id }) => id === link.get("example"));
  // Release 0.1.0 wrote version 1, which has no mark at its end.
  const isWhole = link.get("v") === "1" || (link.get("v") === VERSION && link.get(END) === "1");
  if (!isWhole || !example) return undefined;
  const edits: Partial<Fields> = {};
  for (const field of FIELDS) if (link.has(field)) edits[field] = link.get(field) ?? "";
  return { example, edits, ...appearance };
}
