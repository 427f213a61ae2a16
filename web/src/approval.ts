// <toolgate-approval>: puts the gate's questions to a person, one at a time. It judges nothing.

import { STYLE } from "./approval-style.js";
import { element, sentence, SpeakingElement, visible, withAttributes } from "./dom.js";
import type { Question } from "./guard.js";
import type { Decision } from "./types.js";

/** A second click, or one that was meant for something else, must not allow what nobody has read. */
const READING_MS = 500;

const ENGLISH = {
  title: "Allow the assistant to do this?",
  params: "Parameters",
  onlyThisCall: "A yes covers only this call.",
  waiting: (count: number) => `${count} more waiting`,
  deny: "Deny",
  allow: "Allow",
};

const CHINESE: typeof ENGLISH = {
  title: "允许助手执行此操作吗？",
  params: "参数",
  onlyThisCall: "同意只对这一次调用有效。",
  waiting: (count) => `还有 ${count} 项等待确认`,
  deny: "拒绝",
  allow: "允许",
};

interface Asked extends Partial<Question> {
  reason: string;
  params: [string, string][];
  resolve: (isAllowed: boolean) => void;
}

export class ApprovalPrompt extends SpeakingElement {
  /** The first is on the screen. */
  #queue: Asked[] = [];
  #focusBefore: Element | null = null;

  constructor() {
    super();
    this.root.adoptedStyleSheets = [STYLE];
  }

  /** Pass it to a guard as its `confirm`. It gives false if the call is aborted, or if the element is off the page. */
  readonly confirm = (decision: Decision, params: object, question?: Partial<Question>): Promise<boolean> =>
    new Promise((resolve) => {
      if (!this.isConnected || question?.signal?.aborted) {
        resolve(false);
        return;
      }
      const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value ?? null, null, 2));
      const shown = Object.entries(params).map(([name, value]): [string, string] => [name, textOf(value)]);
      const asked = { ...question, reason: decision.reason, params: shown, resolve };
      question?.signal?.addEventListener("abort", () => this.#answer(asked, false));
      if (this.#queue.push(asked) > 1) {
        this.#showWaiting();
      } else {
        this.#focusBefore = this.ownerDocument.activeElement;
        this.render();
      }
    });

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    for (const { resolve } of this.#queue.splice(0)) resolve(false);
  }

  #answer(asked: Asked, isAllowed: boolean): void {
    const wasShown = asked === this.#queue[0];
    this.#queue = this.#queue.filter((other) => other !== asked);
    asked.resolve(isAllowed);
    if (!wasShown) {
      this.#showWaiting();
      return;
    }
    const hadFocus = this.root.activeElement !== null;
    this.render();
    if (hadFocus && this.#queue.length === 0 && this.#focusBefore instanceof HTMLElement) this.#focusBefore.focus();
  }

  get #words(): typeof ENGLISH {
    return this.isChinese ? CHINESE : ENGLISH;
  }

  #showWaiting(): void {
    const others = this.#queue.length - 1;
    this.root.querySelector("[part=waiting]")?.replaceChildren(others > 0 ? this.#words.waiting(others) : "");
  }

  protected render(): void {
    const [asked, words] = [this.#queue[0], this.#words];
    if (!asked) {
      this.root.replaceChildren();
      return;
    }
    const covers = asked.keepsAnswers ? [] : [" ", words.onlyThisCall];
    const box = element(
      "div",
      "question",
      withAttributes(element("p", "title", words.title), { id: "title" }),
      element("p", "description", visible(asked.description ?? "")),
      withAttributes(element("p", "reason", ...sentence(visible(asked.reason)), ...covers), { id: "reason" }),
      ...this.#params(asked),
      element("div", "answers", element("span", "waiting"), ...this.#buttons(asked)),
    );
    withAttributes(box, { role: "alertdialog", "aria-labelledby": "title", "aria-describedby": "reason" });
    box.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.#answer(asked, false);
    });
    this.root.replaceChildren(box);
    this.#showWaiting();
    // Not a button, since the person may be in the middle of typing.
    box.tabIndex = -1;
    box.focus();
  }

  #params({ params }: Asked): HTMLElement[] {
    const rows = params.flatMap(([name, value]) => [
      element("dt", "name", visible(name)),
      element("dd", "value", visible(value)),
    ]);
    const attributes = { tabindex: "0", "aria-label": this.#words.params };
    return rows.length > 0 ? [withAttributes(element("dl", "params", ...rows), attributes)] : [];
  }

  #buttons(asked: Asked): HTMLElement[] {
    const deny = element("button", "deny", this.#words.deny);
    const allow = withAttributes(element("button", "allow", this.#words.allow), { "aria-disabled": "true" });
    deny.addEventListener("click", () => this.#answer(asked, false));
    setTimeout(() => {
      allow.removeAttribute("aria-disabled");
      allow.addEventListener("click", () => this.#answer(asked, true));
    }, READING_MS);
    return [deny, allow];
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "toolgate-approval": ApprovalPrompt;
  }
}

if (!customElements.get("toolgate-approval")) customElements.define("toolgate-approval", ApprovalPrompt);
