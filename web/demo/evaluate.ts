import {
  checkPolicy,
  createGate,
  type Decision,
  type Gate,
  type Note,
  type NoteReading,
  type Problem,
  type Prompt,
} from "toolgate";

import { branchIn } from "./command.js";
import { messageOf } from "./dom.js";
import type { Fields } from "./examples.js";
import type { Language } from "./words.js";

export interface Evaluation {
  problems: Problem[];
  /** How the gate reads the note, or why it refuses it. */
  reading?: NoteReading | string;
  /** Why there is no decision. */
  failure?: string;
  decision?: Decision;
  /** The prompt, or why there is none. */
  chatml?: string;
  /** Set when the rules leave the call to the judge. */
  open?: Prompt;
}

interface Loaded {
  problems: Problem[];
  gate: Gate | Error;
}

let latest: { key: string; loaded: Promise<Loaded> } | undefined;

async function load(policy: string, manifest: string, language: Language): Promise<Loaded> {
  const options = { policy, language, manifest: manifest.trim() ? manifest : undefined };
  return {
    problems: await checkPolicy(options).catch(() => []),
    gate: await createGate(options).catch((error: unknown) => new Error(messageOf(error))),
  };
}

export async function evaluate(fields: Fields, language: Language, answer: () => string): Promise<Evaluation> {
  const { request, policy, manifest } = fields;
  const key = JSON.stringify([policy, manifest, language]);
  if (latest?.key !== key) latest = { key, loaded: load(policy, manifest, language) };
  const { problems, gate } = await latest.loaded;
  const text = fields.note.trim();
  const note = text ? { text, written_on: branchIn(request) } : undefined;
  const reading = note ? readingOf(note, gate instanceof Error ? await createGate() : gate, language) : undefined;
  if (gate instanceof Error) return { problems, reading, failure: gate.message };
  try {
    gate.update({ notes: note ? [note] : [] });
  } catch (error) {
    // A decision without the note would seem to be one under it.
    return { problems, reading, failure: typeof reading === "string" ? reading : messageOf(error) };
  }

  let open: Prompt | undefined;
  const chatml = chatmlOf(gate, request);
  const decision = await gate.decide(request, { model: (prompt) => ((open = prompt), answer()) });
  return { problems: [...problems, ...requestProblems(decision)], reading, decision, chatml, open };
}

function readingOf(note: Note, gate: Gate, language: Language): NoteReading | string {
  try {
    return gate.explainNote(note, language);
  } catch (error) {
    return messageOf(error);
  }
}

function chatmlOf(gate: Gate, request: string): string {
  try {
    return gate.prompt(request).chatml;
  } catch (error) {
    return messageOf(error);
  }
}

function requestProblems({ code, reason }: Decision): Problem[] {
  if (code !== "invalid_request") return [];
  const line = /.* at line (\d+)/.exec(reason)?.[1];
  return [{ is_error: true, source: "request", line: line ? Number(line) : null, message: reason, help: null }];
}
