import { Conversation, Guardian } from "./conversation.js";
import { Decider } from "./decider.js";
import type { Engine } from "./engine.js";
import { DeniedError } from "./errors.js";
import { jsonText } from "./json.js";
import type { Model } from "./model.js";
import { allDated, dated, type Note } from "./notes.js";
import { Session } from "./session.js";
import { filesOf, inOrder, type PolicyOptions, refuseUnknown } from "./sources.js";
import type { ApprovalRequest, Caller, Decision, Listing, NoteReading, Problem, Prompt } from "./types.js";

/** `setTimeout` fires at once beyond this. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export interface GateOptions extends PolicyOptions {
  /** With none, the calls that the rules leave open go to a person. */
  model?: Model | undefined;
  /** How long the model may take. The default is 30,000. */
  timeoutMs?: number | undefined;
}

export interface DecideOptions {
  /** Stops the wait for the model, which gives a deny. */
  signal?: AbortSignal | undefined;
  /** Stands in for the gate's own model. */
  model?: Model | undefined;
  /** For a request that the agent wrote: all but `tool_call` can only make the decision stricter. */
  tightenOnly?: boolean | undefined;
}

/** @internal */
export async function createGateOn(engine: Engine, { model, timeoutMs = 30_000, ...options }: GateOptions = {}) {
  if (!(Number.isFinite(timeoutMs) && timeoutMs > 0 && timeoutMs <= LONGEST_TIMEOUT_MS)) {
    throw new RangeError(`timeoutMs must be a number above 0 and at most ${LONGEST_TIMEOUT_MS}`);
  }
  const [notes, switchedOff] = [allDated(options.notes), [...(options.switchedOff ?? [])]];
  const files = filesOf({ ...options, notes });
  await engine.load();
  return new Gate(new Decider(engine, files, { model, timeoutMs }), switchedOff, notes);
}

/** @internal */
export async function checkPolicyOn(engine: Engine, options: PolicyOptions): Promise<Problem[]> {
  const sources = inOrder(filesOf(options));
  await engine.load();
  return engine.enter((core) => core.check(sources) as Problem[]);
}

/** The policy, and the user's switches and notes. Its listing, guards and conversations follow every change. */
export class Gate extends Guardian {
  readonly #decider: Decider;
  readonly #listeners = new Set<() => void>();
  #switchedOff: string[];
  #notes: Note[];

  /** @internal */
  constructor(decider: Decider, switchedOff: string[], notes: Note[]) {
    // A gate may serve many users, and one's yes is no answer of another's.
    super(new Session(decider, "history"));
    this.#decider = decider;
    this.#switchedOff = switchedOff;
    this.#notes = notes;
  }

  /** Decides a request, given as an object or JSON text. A bad request and every failure give a deny. */
  async decide(request: ApprovalRequest | string, options: DecideOptions = {}): Promise<Decision> {
    const { signal, model, tightenOnly = false, ...unknown } = options;
    refuseUnknown(unknown);
    // WebAssembly would read "true" as false.
    if (typeof tightenOnly !== "boolean") throw new TypeError("tightenOnly must be true or false");
    const text = this.#decider.textOrRefusal(request);
    if (typeof text !== "string") return text;
    const alone = new Session(this.#decider, "nothing");
    return (await alone.begin("", text, { asks: "person", signal, model, tightenOnly })).decision;
  }

  /**
   * What the judge would be shown, even where the rules settle the call.
   * Throws a `DeniedError` for a request that is invalid or too large to show.
   */
  prompt(request: ApprovalRequest | string): Prompt {
    const text = this.#decider.requireText(request);
    const result = this.#decider.use((policy) => policy.prompt(text) as Decision | Prompt);
    if ("decision" in result) throw new DeniedError(result);
    return result;
  }

  /** Every tool, with whether this caller may use it. Throws a `TypeError` for an invalid caller. */
  tools(caller: Caller | string = {}): Listing {
    const text = jsonText(caller);
    return this.#decider.use((policy) => policy.tools(text) as Listing | string);
  }

  /** Starts a conversation, or goes on with one that was saved. */
  conversation(saved?: string): Conversation {
    return new Conversation(this.#decider, saved);
  }

  /** Replaces the options that are given. After a `PolicyError`, the gate is as it was. */
  update(options: PolicyOptions): void {
    const notes = "notes" in options ? allDated(options.notes) : undefined;
    this.#decider.replace(filesOf(notes ? { ...options, notes } : options));
    this.#notes = notes ?? this.#notes;
    if ("switchedOff" in options) this.#switchedOff = [...(options.switchedOff ?? [])];
    for (const listener of [...this.#listeners]) listener();
  }

  /** The user's switches, to save and to pass as the option of this name. */
  get switchedOff(): string[] {
    return [...this.#switchedOff];
  }

  /** A tool that the policy or the profile disables stays disabled. */
  switchTool(name: string, isOn: boolean): void {
    if (typeof isOn !== "boolean") throw new TypeError("a tool is switched with true or false");
    const others = this.#switchedOff.filter((other) => other !== name);
    this.update({ switchedOff: isOn ? others : [...others, name] });
  }

  /** The notes that were given at run time, to save and to pass as the option of this name. */
  get notes(): Note[] {
    return structuredClone(this.#notes);
  }

  /**
   * How the gate reads a note, in this language or else the note's own. It changes nothing.
   * Throws a `TypeError` for a note that the gate would refuse, such as a blank one.
   */
  explainNote(note: Note | string, language?: "en" | "zh"): NoteReading {
    const text = jsonText(dated(note));
    const reading = this.#decider.engine.enter((core) => core.readNote(text, language ?? "") as NoteReading | string);
    if (typeof reading === "string") throw new TypeError(reading);
    return reading;
  }

  /** Puts a note in force, in place of any with the same text. It gives and throws what `explainNote` does. */
  addNote(given: Note | string): NoteReading {
    const note = dated(given);
    const reading = this.explainNote(note);
    this.update({ notes: [...this.#notes.filter(({ text }) => text !== note.text), note] });
    return reading;
  }

  /** Lifts the note with this text, and says whether there was one. A note in the policy stays. */
  liftNote(note: Note | string): boolean {
    const { text } = dated(note);
    const others = this.#notes.filter((other) => other.text !== text);
    const wasThere = others.length < this.#notes.length;
    if (wasThere) this.update({ notes: others });
    return wasThere;
  }

  /** Calls the listener after each change, until the function that it returns is called. */
  subscribe(listener: () => void): () => void {
    const own = () => listener();
    this.#listeners.add(own);
    return () => void this.#listeners.delete(own);
  }
}
