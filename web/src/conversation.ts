import type { Decider } from "./decider.js";
import { messageOf } from "./errors.js";
import { guard, type Guarded, type GuardOptions, type Tool } from "./guard.js";
import { PausedCalls } from "./paused.js";
import { Session } from "./session.js";
import type { Decision } from "./types.js";

const VERSION = 1;

interface Saved {
  version: number;
  history?: string | undefined;
  held?: [string, Decision][];
}

/** What a gate and a conversation both do. */
export class Guardian {
  /** @internal */
  readonly calls: PausedCalls;

  /** @internal */
  constructor(calls: PausedCalls) {
    this.calls = calls;
  }

  /**
   * Wraps a tool so that it runs only after an approval, and only with the params that were judged:
   * it gets a copy that later changes to the original do not reach. A refusal rejects with a `DeniedError`.
   */
  guard<Params extends object, Result>(
    toolId: string,
    tool: Tool<Params, Result>,
    options?: GuardOptions<Params, Result>,
  ): Guarded<Params, Result> {
    return guard(this.calls.session, toolId, tool, options);
  }

  /** The decision to show a person for a call that an adapter has paused, by the library's id for that call. */
  question(callId: string): Decision | undefined {
    return this.calls.question(callId);
  }
}

/** One user's conversation with an agent. A yes to an open call holds for the rest of it. */
export class Conversation extends Guardian {
  /** @internal */
  constructor(decider: Decider, saved?: string) {
    super(saved === undefined ? new PausedCalls(new Session(decider, true)) : restored(decider, saved));
  }

  /** Takes in what the user has just said. It becomes the judge's task, and ends a loop. */
  hear(prompt: string): void {
    this.calls.session.hear(prompt);
  }

  /** Text for `gate.conversation(saved)`. It holds the user's answers, so keep it where the agent cannot write. */
  save(): string {
    const { session, held } = this.calls;
    return JSON.stringify({ version: VERSION, history: session.history, held: [...held] } satisfies Saved);
  }
}

function restored(decider: Decider, text: string): PausedCalls {
  try {
    const { version, history, held } = JSON.parse(text) as Saved;
    if (version !== VERSION) throw new Error(`it is not of format ${VERSION}`);
    return new PausedCalls(new Session(decider, true, history), held);
  } catch (cause) {
    throw new TypeError(`the saved conversation cannot be read: ${messageOf(cause)}`, { cause });
  }
}
