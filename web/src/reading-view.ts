// Shows how the gate has read a note.

import { element, sentence, visible } from "./dom.js";
import type { NoteReading } from "./types.js";

const ENGLISH = {
  locale: "en",
  understood: "Understood",
  unclear: "Not fully understood",
  ended: "Ended",
  refused: "Cannot be used",
  ends: (time: string) => `It ends on ${time}.`,
  hasEnded: (time: string) => `It ended on ${time}.`,
};

const CHINESE: typeof ENGLISH = {
  locale: "zh",
  understood: "已理解",
  unclear: "未能完全理解",
  ended: "已失效",
  refused: "无法使用",
  ends: (time) => `有效期至 ${time}。`,
  hasEnded: (time) => `已于 ${time} 失效。`,
};

export const READING_STYLE = new CSSStyleSheet();
READING_STYLE.replaceSync(`
  [part~=reading] {
    --tone: var(--tg-muted, light-dark(#5a606c, #9fa8b8));
    margin: 0; font-size: .9em; line-height: 1.6; overflow-wrap: anywhere; white-space: pre-line;
  }
  [part~=understood] { --tone: var(--tg-accent, light-dark(#4338ca, #a9b1ff)); }
  [part~=unclear] { --tone: var(--tg-person, light-dark(#8a4b00, #f7c162)); }
  [part~=refused] { --tone: var(--tg-deny, light-dark(#b3202c, #ff949a)); }
  [part~=status] {
    margin-inline-end: .2em; padding: .1em .6em; border: 1px solid; border-radius: 1em;
    color: var(--tone); font-size: .9em; font-weight: 600; white-space: nowrap;
  }
  [part~=quote] { font-family: var(--tg-mono, ui-monospace, monospace); font-size: .9em; }
`);

/** A string says why the gate refuses the note. */
export function readingView(reading: NoteReading | string, isChinese: boolean): HTMLElement {
  const words = isChinese ? CHINESE : ENGLISH;
  const view = (status: "understood" | "unclear" | "ended" | "refused", lines: string[]) => {
    const text = sentence(visible(lines.join("\n")));
    return element("p", `reading ${status}`, element("span", "status", words[status]), " ", ...text);
  };
  if (typeof reading === "string") return view("refused", [reading]);
  const status = reading.is_understood ? "understood" : "unclear";
  if (!reading.until) return view(status, reading.explanation);
  const end = new Date(reading.until);
  const time = end.toLocaleString(words.locale, { dateStyle: "medium", timeStyle: "short" });
  if (end <= new Date()) return view("ended", [words.hasEnded(time)]);
  return view(status, [...reading.explanation, words.ends(time)]);
}

/** A screen reader announces every write to a live region, so an equal view stays. */
export function showIn(region: ParentNode, view: HTMLElement | undefined): void {
  if (!view?.isEqualNode(region.firstElementChild)) region.replaceChildren(view ?? "");
}
