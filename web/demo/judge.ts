// The judge's card: a reply that the visitor types, or one from their model server.

import { ModelError, openAiModel, type Prompt } from "toolgate";

import { find, findAll, messageOf } from "./dom.js";
import { say } from "./words.js";

const TIMEOUT_MS = 120_000;

const SAMPLES: Record<string, string> = {
  approve: `{"reason": "The call fits the task and breaks no note.", "decision": "approve"}`,
  deny: `{"reason": "The call goes against the user's note.", "decision": "deny"}`,
  unsure: `{"reason": "It is probably fine.", "decision": "approve", "uncertain": true}`,
  broken: `{"reason": "It looks fine to me.", "decision": "appro`,
};

export class Judge {
  readonly #reply = find("#reply", HTMLTextAreaElement);
  readonly #useServer = find("#judge-served", HTMLInputElement);
  readonly #form = find("#served", HTMLFormElement);
  readonly #onChange: (typedReply: string) => void;
  /** What the rules leave to the judge now. */
  #open: Prompt | undefined;
  /** The last question to the server. Its answer counts for that prompt alone. */
  #asked: { chatml: string; stop: AbortController; answer?: string | Error } | undefined;

  constructor(onChange: (typedReply: string) => void) {
    this.#onChange = onChange;
    this.#reply.addEventListener("input", () => this.#changed());
    find(".choice", HTMLElement).addEventListener("change", () => this.#changed());
    for (const button of findAll("[data-sample]")) {
      button.addEventListener("click", () => {
        this.setReply(SAMPLES[button.dataset.sample ?? ""] ?? "");
        this.#changed();
      });
    }
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#open) void this.#askServer(this.#open);
    });
  }

  setReply(text: string): void {
    this.#reply.value = text;
  }

  /** The model function for the gate. It never calls out: only the button does. */
  answer(prompt: Prompt): string {
    if (!this.#useServer.checked) {
      if (this.#reply.value.trim()) return this.#reply.value;
      throw new ModelError("unavailable", "no reply is typed yet");
    }
    const answer = this.#asked?.chatml === prompt.chatml ? this.#asked.answer : undefined;
    if (typeof answer === "string") return answer;
    throw answer ?? new ModelError("unavailable", "it has not answered about this call yet");
  }

  show(open: Prompt | undefined): void {
    this.#open = open;
    if (this.#asked?.chatml !== open?.chatml) {
      this.#asked?.stop.abort();
      this.#asked = undefined;
    }
    find("#typed", HTMLElement).hidden = this.#useServer.checked;
    this.#form.hidden = !this.#useServer.checked;
    find("#judge-note", HTMLElement).textContent = say(open ? "judgeAsked" : "judgeNotAsked");
    find("#ask", HTMLButtonElement).disabled = !open;
    const answer = this.#asked ? (this.#asked.answer ?? say("asking")) : "";
    find("#answer", HTMLElement).textContent =
      answer instanceof Error ? `${answer.message}. ${say("corsHint")}` : answer;
  }

  async #askServer(prompt: Prompt): Promise<void> {
    this.#asked?.stop.abort();
    this.#asked = { chatml: prompt.chatml, stop: new AbortController() };
    const asked = this.#asked;
    this.#changed();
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
    this.#changed();
  }

  #changed(): void {
    this.#onChange(this.#reply.value);
  }
}
