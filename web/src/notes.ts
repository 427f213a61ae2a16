// The notes that a user gives at run time, as data. Only the core reads what they say.

import { isPlainObject, jsonText } from "./json.js";

/** Plain data with the keys of a policy's `[[note]]`. A gate knows a note by its text. */
export interface Note {
  text: string;
  /** RFC 3339 with the user's offset, from which "today" and "for 2 hours" count. The default is now. */
  written?: string | undefined;
  /** The branch that "this branch" means. */
  written_on?: string | undefined;
  [key: string]: string | readonly string[] | boolean | undefined;
}

/** A copy that says when it was written. */
export function dated(given: Note | string): Note {
  const note: unknown = typeof given === "string" ? { text: given } : given;
  if (!isPlainObject(note) || typeof note.text !== "string" || !note.text.isWellFormed()) {
    throw new TypeError("a note is a text, or an object that has one");
  }
  return JSON.parse(jsonText({ ...note, written: note.written ?? localNow() })) as Note;
}

export function allDated(notes: readonly (Note | string)[] = []): Note[] {
  if (typeof notes === "string") throw new TypeError("notes is a list");
  return notes.map(dated);
}

/** Python writes the same text, since a remembered answer holds under one policy. */
export function tomlOf(notes: readonly (Note | string)[]): string {
  const line = ([key, value]: [string, unknown]) => `${JSON.stringify(key)} = ${JSON.stringify(value)}\n`;
  const tables = allDated(notes).map((note) => `[[note]]\n${Object.entries(note).map(line).join("")}`);
  // The one character that a string may hold in JSON and not in TOML.
  return tables.join("").replaceAll("\x7f", "\\u007f");
}

function localNow(): string {
  const east = -new Date().getTimezoneOffset();
  const clock = (minutes: number, from = 0) => new Date(from + minutes * 60_000).toISOString();
  return `${clock(east, Date.now()).slice(0, 19)}${east < 0 ? "-" : "+"}${clock(Math.abs(east)).slice(11, 16)}`;
}
