// The editor's own documents.

import { find } from "../dom.js";
import { language, say } from "../words.js";

const PAGES = ["party", "diary"] as const;
export type Page = (typeof PAGES)[number];

const chooser = find("#page", HTMLSelectElement);
const text = find("#note", HTMLTextAreaElement);
const changed = new Map<Page, string>();
let spoken = language();

export function openPage(): Page {
  return PAGES.find((page) => page === chooser.value) ?? "party";
}

export function nameOf(page: Page): string {
  return say(page, spoken);
}

export function pageNamed(name: string): Page {
  const found = PAGES.find((page) => nameOf(page) === name);
  if (!found) throw new Error(`no page is named ${name}`);
  return found;
}

export function textOf(page: Page): string {
  return changed.get(page) ?? say(`${page}Text`, spoken);
}

export function write(page: Page, written: string): void {
  changed.set(page, written);
  showOpenPage();
}

/** Puts the names, and each text that nobody has changed, into the page's language. */
export function translatePages(): void {
  spoken = language();
  chooser.replaceChildren(...PAGES.map((page) => new Option(nameOf(page), page, false, page === openPage())));
  showOpenPage();
}

function showOpenPage(): void {
  text.value = textOf(openPage());
}

chooser.addEventListener("change", showOpenPage);
text.addEventListener("input", () => changed.set(openPage(), text.value));
