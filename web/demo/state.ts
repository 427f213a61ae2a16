// What the visitor has made of an example. A reply counts only for the call that it was given for.

import { commandIn, withCommand } from "./command.js";
import { CASE_FIELDS, type Example, FIELDS, type Fields, fieldsOf, SHELL } from "./examples.js";
import { language } from "./words.js";

export interface Draft {
  example: Example;
  /** The fields that differ from the example's. */
  edits: Partial<Fields>;
  /** The case that the reply was given for. */
  replyCase: string;
}

/** The prompt alone is not enough: it leaves out much of a request, such as its folders. */
export function caseOf(fields: Partial<Fields>): string {
  return JSON.stringify(CASE_FIELDS.map((field) => fields[field]));
}

export function untouched(example: Example): Draft {
  return { example, edits: {}, replyCase: caseOf({}) };
}

export function fieldsIn({ example, edits }: Draft): Fields {
  return { ...fieldsOf(example, language()), ...edits };
}

export function isChanged({ edits }: Draft): boolean {
  return caseOf(edits) !== caseOf({});
}

export function isReplyStale({ edits, replyCase }: Draft): boolean {
  return replyCase !== caseOf(edits);
}

export function edited(draft: Draft, changes: Partial<Fields>): Draft {
  const [stock, all] = [fieldsOf(draft.example, language()), { ...draft.edits, ...changes }];
  const isOwn = (field: keyof Fields) => (field in changes ? changes[field] !== stock[field] : field in all);
  const edits = Object.fromEntries(FIELDS.filter(isOwn).map((field) => [field, all[field]]));
  return { ...draft, edits, replyCase: "reply" in changes ? caseOf(edits) : draft.replyCase };
}

/** A request that is about no command gives way to a shell's, which takes along the visitor's note, policy and manifest. */
export function withTyped(draft: Draft, line: string): Draft {
  const { request } = fieldsIn(draft);
  if (commandIn(request) !== undefined) {
    return edited(draft, { request: withCommand(request, line, fieldsOf(draft.example, language()).request) });
  }
  const edits = { ...draft.edits };
  delete edits.request;
  return withTyped({ example: SHELL, edits, replyCase: "" }, line);
}
