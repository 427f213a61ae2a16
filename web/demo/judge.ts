// The judge's card: a reply that the visitor types, or one from their model server.

import { ModelError, openAiModel, type Prompt } from "toolgate";

import { find, findAll, messageOf } from "./dom.js";
import { type Fields, verdict } from "./examples.js";
import { caseOf, type Draft, edited, fieldsIn } from "./state.js";
import { say, type Word } from "./words.js";

const TIMEOUT_MS = 120_000;

const SAMPLES: Record<string, () => string> = {
  approve: () => verdict(say("approves"), "approve"),
  deny: () => verdict(say("denies"), "deny"),
  unsure: () => verdict(say("isUnsure"), "approve").replace(/}$/, `, "uncertain": true}`),
  broken: () => verdict(say("approves"), "approve").slice(0, -4),
};

/** By the start of the client's message. */
const ADVICE: [RegExp, Word][] = [
  [/^cannot reach/, "corsHint"],
  [/^the server answered 40[13]/, "keyHint"],
  [/^the server answered 4(00|04|22)/, "nameHint"],
  [/^the server answered 429/, "busyHint"],
  [/^the server answered 5/, "serverHint"],
];

export class Judge {
  readonly #reply = find("#reply", HTMLTextAreaElement);
  readonly #useServer = find("#judge-served", HTMLInputElement);
  readonly #form = find("#served", HTMLFormElement);
  readonly #onChange: (typedReply?: string) => void;
  /** Whether the reply in the box was given for another call. It stays there, and does not count. */
  #isStale = false;
  /** What the rules leave to the judge now. */
  #open: { fields: Fields; prompt: Prompt } | undefined;
  /** The last question to the server. Its answer counts only while all that it was about stays the same. */
  #asked: { about: string; stop: AbortController; answer?: string | Error } | undefined;

  constructor(onChange: (typedReply?: string) => void) {
    this.#onChange = onChange;
    this.#reply.addEventListener("input", () => onChange(this.#reply.value));
    find(".choice", HTMLElement).addEventListener("change", () => onChange());
    for (const button of findAll("[data-sample]")) {
      button.addEventListener("click", () => onChange(SAMPLES[button.dataset.sample ?? ""]?.() ?? ""));
    }
    find("#reuse", HTMLElement).addEventListener("click", () => {
      onChange(this.#reply.value);
      this.#reply.focus();
    });
    this.#form.addEventListener("input", () => this.#forget());
    find("#cancel", HTMLElement).addEventListener("click", () => this.#forget());
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#open) void this.#askServer(this.#open.fields, this.#open.prompt);
    });
  }

  setReply(text: string, isStale: boolean): void {
    if (this.#reply.value !== text) this.#reply.value = text;
    this.#isStale = isStale && text.trim() !== "";
    this.#reply.classList.toggle("stale", this.#isStale);
  }

  /** While the visitor uses a server, its reply counts, and a typed one does not. */
  withReplyThatCounts(draft: Draft): Draft {
    if (!this.#useServer.checked) return draft;
    const answer = this.#asked?.about === caseOf(fieldsIn(draft)) ? this.#asked.answer : undefined;
    return typeof answer === "string" ? edited(draft, { reply: answer }) : { ...draft, replyCase: "" };
  }

  get #answer(): string | Error | undefined {
    if (this.#useServer.checked) return this.#asked?.answer;
    return this.#isStale ? undefined : this.#reply.value.trim() || undefined;
  }

  /** The model function for the gate. It never calls out: only the button does. */
  answer(fields: Fields): string {
    if (this.#asked && this.#asked.about !== caseOf(fields)) this.#drop();
    const answer = this.#answer;
    if (typeof answer === "string") return answer;
    throw answer ?? new ModelError("unavailable", "it has not answered about this call yet");
  }

  show(fields: Fields, prompt: Prompt | undefined): void {
    this.#open = prompt && { fields, prompt };
    if (!prompt) this.#drop();
    const answer = this.#asked?.answer;
    const isThinking = this.#asked !== undefined && answer === undefined;
    find("#typed", HTMLElement).hidden = this.#useServer.checked;
    this.#form.hidden = !this.#useServer.checked;
    const mayReuse = Boolean(prompt) && this.#isStale && !this.#useServer.checked;
    const role = mayReuse ? "staleReply" : "judgeAsked";
    find("#judge-note", HTMLElement).textContent = say(prompt ? role : "judgeNotAsked");
    find("#reuse", HTMLElement).hidden = !mayReuse;
    find("#ask", HTMLButtonElement).disabled = !prompt;
    find("#cancel", HTMLElement).hidden = !isThinking;
    find("#answer", HTMLElement).textContent = isThinking ? say("asking") : inWords(answer ?? "");
  }

  /** Whether the rules leave the call open and no reply is there yet. */
  isAwaited(): boolean {
    return this.#open !== undefined && this.#answer === undefined;
  }

  async #askServer(fields: Fields, prompt: Prompt): Promise<void> {
    this.#drop();
    this.#asked = { about: caseOf(fields), stop: new AbortController() };
    const asked = this.#asked;
    this.#onChange();
    const late = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const model = openAiModel({
        url: find("#model-url", HTMLInputElement).value,
        model: find("#model-name", HTMLInputElement).value.trim() || undefined,
        apiKey: find("#model-key", HTMLInputElement).value,
        api: find("#model-api", HTMLSelectElement).value === "completion" ? "completion" : "chat",
      });
      asked.answer = await model(prompt, { signal: AbortSignal.any([asked.stop.signal, late]) });
    } catch (error) {
      const cause = late.aborted ? `it did not answer within ${TIMEOUT_MS / 1000} s` : messageOf(error);
      asked.answer = new ModelError(error instanceof ModelError ? error.kind : "unavailable", cause);
    }
    this.#onChange();
  }

  #drop(): void {
    this.#asked?.stop.abort();
    this.#asked = undefined;
  }

  #forget(): void {
    this.#drop();
    this.#onChange();
  }
}

function inWords(answer: string | Error): string {
  if (typeof answer === "string") return answer;
  const advice = ADVICE.find(([start]) => start.test(answer.message));
  return advice ? `${say(advice[1])}\n(${answer.message})` : answer.message;
}
