// What the custom elements share. All text goes in as text nodes.

import type { Gate } from "./gate.js";

/** These can hide text, or show it in another order. */
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  part: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.setAttribute("part", part);
  made.append(...children);
  return made;
}

export function withAttributes<Made extends HTMLElement>(made: Made, attributes: Record<string, string>): Made {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

export function visible(text: string): string {
  return text.replace(UNSEEN, (mark) => `\\u{${mark.codePointAt(0)?.toString(16) ?? ""}}`);
}

/** The gate's sentences set what they quote in backticks. */
export function sentence(text: string): (Node | string)[] {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", "quote", part) : part));
}

/** An element that draws itself anew when the page's language changes. */
export abstract class SpeakingElement extends HTMLElement {
  protected readonly root = this.attachShadow({ mode: "open" });
  readonly #languageWatch = new MutationObserver(() => this.render());

  protected abstract render(): void;

  protected get isChinese(): boolean {
    return this.matches(":lang(zh)");
  }

  connectedCallback(): void {
    this.#languageWatch.observe(this.ownerDocument, { subtree: true, attributeFilter: ["lang"] });
    this.render();
  }

  disconnectedCallback(): void {
    this.#languageWatch.disconnect();
  }
}

type ChangeListener<Target, Detail> = (this: Target, event: CustomEvent<Detail>) => unknown;

/** An element that keeps up with a gate while it is on the page, and fires `change` for what the user does. */
export abstract class FollowingElement<Detail> extends SpeakingElement {
  declare addEventListener: ((
    type: "change",
    listener: ChangeListener<this, Detail>,
    options?: AddEventListenerOptions | boolean,
  ) => void) &
    HTMLElement["addEventListener"];
  declare removeEventListener: ((
    type: "change",
    listener: ChangeListener<this, Detail>,
    options?: EventListenerOptions | boolean,
  ) => void) &
    HTMLElement["removeEventListener"];

  #followed: { gate: Gate; show: () => void } | undefined;
  #unsubscribe: (() => void) | undefined;

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.#followed) this.keepUpWith(this.#followed.gate, this.#followed.show);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#unsubscribe?.();
  }

  protected keepUpWith(gate: Gate, show: () => void): void {
    this.#unsubscribe?.();
    this.#followed = { gate, show };
    show();
    if (this.isConnected) this.#unsubscribe = gate.subscribe(show);
  }

  protected report(detail: Detail): void {
    this.dispatchEvent(new CustomEvent("change", { detail, bubbles: true, composed: true }));
  }
}
