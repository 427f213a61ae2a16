// The state in a link's fragment, which reaches no server. Nothing about the model goes in: not its
// key, and not its address, to which someone else's link could otherwise lead that key.

import { type Example, EXAMPLES, FIELDS, type Fields, MERGE } from "./examples.js";
import type { Language } from "./words.js";

const VERSION = "1";

export interface State {
  example: Example;
  fields: Fields;
  /** Unset, these two follow the browser. */
  language?: Language | undefined;
  theme?: "light" | "dark" | undefined;
}

export function firstState(): State {
  return { example: MERGE, fields: { ...MERGE.fields } };
}

export function fragmentOf({ example, fields, language, theme }: State): string {
  const link = new URLSearchParams({ v: VERSION, example: example.id });
  if (language) link.set("lang", language);
  if (theme) link.set("theme", theme);
  for (const field of FIELDS) if (fields[field] !== example.fields[field]) link.set(field, fields[field]);
  return `#${link.toString()}`;
}

/** Gives nothing for a fragment that this page did not write. */
export function stateIn(fragment: string): State | undefined {
  if (!fragment) return firstState();
  const link = new URLSearchParams(fragment.slice(1));
  const example = EXAMPLES.find(({ id }) => id === link.get("example"));
  if (link.get("v") !== VERSION || !example) return undefined;
  const fields = { ...example.fields };
  for (const field of FIELDS) fields[field] = link.get(field) ?? fields[field];
  return {
    example,
    fields,
    language: (["en", "zh"] as const).find((name) => name === link.get("lang")),
    theme: (["light", "dark"] as const).find((name) => name === link.get("theme")),
  };
}
