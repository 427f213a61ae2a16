// What the custom elements share. All text goes in as text nodes.

export function element(tag: string, part: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.setAttribute("part", part);
  made.append(...children);
  return made;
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
