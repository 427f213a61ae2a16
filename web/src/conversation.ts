import type { Decider } from "./decider.js";
import { guard, type Guarded, type GuardOptions, type Tool } from "./guard.js";
import { Session } from "./session.js";
import type { Decision } from "./types.js";

/** What a gate and a conversation both do. */
export class Guardian {
  /** @internal */
  readonly session: Session;

  /** @internal */
  constructor(session: Session) {
    this.session = session;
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
    return guard(this.session, toolId, tool, options);
  }

  /** The decision to show a person for a call that an adapter has paused, by the library's id for that call. */
  question(callId: string): Decision | undefined {
    const action = this.session.tell("recall", callId);
    return typeof action === "object" && "ask_person" in action ? action.ask_person : undefined;
  }
}

/** One user's conversation with an agent. A yes to an open call holds for the rest of it. */
export class Conversation extends Guardian {
  /** @internal */
  constructor(decider: Decider, saved?: string) {
    // To the core, an empty state is a new conversation.
    if (saved !== undefined && (typeof saved !== "string" || saved === "")) {
      throw new TypeError("the saved conversation cannot be read: it is empty, or no text");
    }
    super(new Session(decider, "answers", saved));
    // Any step reads the state, and writes it in today's format.
    this.session.tell("recall");
  }

  /** Takes in what the user has just said. It becomes the judge's task, and ends a loop. */
  hear(prompt: string): void {
    this.session.tell({ prompt });
  }

  /** Text for `gate.conversation(saved)`. It holds the user's answers, so keep it where the agent cannot write. */
  save(): string {
    return this.session.state;
  }
}
