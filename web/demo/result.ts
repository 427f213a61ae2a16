// Shows what the gate made of the note and the call.

import type { Decision } from "toolgate";

import { DecisionView, titleOf, toneOf } from "../../crates/service/assets/decision-view.js";
import { sentence } from "../src/dom.js";
import { READING_STYLE, readingView, showIn } from "../src/reading-view.js";
import { find } from "./dom.js";
import type { Evaluation } from "./evaluate.js";
import { language, say } from "./words.js";

/** The view's two halves are cells of the page's grid, so that the outcome comes first and the checks second. */
const APART = new CSSStyleSheet();
APART.replaceSync(`
  :host { display: contents; }
  :host([data-awaited]) .outcome { display: none; }
  .outcome { display: flex; flex-direction: column; grid-area: outcome; padding: 1.2rem 1.3rem; border-radius: var(--tg-radius); }
  .title { font-size: 1.625rem; }
  .reason { flex: 1; margin-block: .9rem; font-size: 1.0625rem; }
  .reason code { font-size: .9375rem; }
  ol {
    grid-area: checks; margin: 0; padding: .9rem .5rem .6rem; border: 1px solid var(--tg-line);
    border-radius: var(--tg-radius); background: var(--tg-surface); box-shadow: var(--tg-shadow);
  }
  ol::before { content: attr(aria-label) / ""; display: block; margin: 0 .6rem .4rem; font-size: 1rem; font-weight: 700; }
  li { padding-inline: calc(.6rem + 26px) .6rem; }
  li::before, li::after { left: calc(.6rem + 8px); }
`);

const view = find("toolgate-decision", DecisionView);
view.shadowRoot?.adoptedStyleSheets.push(APART);
const readingRoot = find("#reading", HTMLElement).attachShadow({ mode: "open" });
readingRoot.adoptedStyleSheets = [READING_STYLE];

export function showResult({ reading, failure, decision, chatml = "" }: Evaluation, isAwaited: boolean): void {
  showIn(readingRoot, reading ? readingView(reading, language() === "zh") : undefined);
  view.decision = decision ?? null;
  view.toggleAttribute("data-awaited", isAwaited);
  find("#awaited", HTMLElement).hidden = !isAwaited;
  find("#objections", HTMLElement).replaceChildren(...(isAwaited && decision ? objectionsTo(decision) : []));
  find("#failure", HTMLElement).hidden = !failure;
  find("#failure-text", HTMLElement).textContent = failure ?? "";
  const verdict = find("#verdict", HTMLElement);
  const title = decision && !isAwaited ? titleOf(decision, language()) : say(isAwaited ? "awaited" : "noDecision");
  verdict.className = `badge ${decision ? toneOf(decision) : "deny"}`;
  // A screen reader announces every write.
  if (verdict.textContent !== title) verdict.textContent = title;
  const marked = (text: string) => Object.assign(document.createElement("mark"), { textContent: text });
  const parts = chatml.split(/(<\|im_start\|>\w+|<\|im_end\|>)/).map((part, at) => (at % 2 ? marked(part) : part));
  find("#chatml pre", HTMLElement).replaceChildren(...parts);
  find("#output pre", HTMLElement).textContent = decision ? JSON.stringify(decision, null, 2) : "";
}

/** Why the rules did not settle the call. */
function objectionsTo({ objections = [] }: Decision): (Node | string)[] {
  const messages = objections.map(({ message }) => message);
  return sentence([...new Set(messages)].join("\n"));
}
