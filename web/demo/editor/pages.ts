// The editor's own documents.

import { find } from "../dom.js";
import { say } from "../words.js";

const PAGES = ["party", "diary"] as const;
export type Page = (typeof PAGES)[number];

const chooser = find("#page", HTMLSelectElement);
const text = find("#note", HTMLTextAreaElement);
/** A page that nobody has changed follows the language. */
const changed = new Map<Page, string>();

export function openPage(): Page {
  return PAGES.find((page) => page === chooser.value) ?? "party";
}

export function pageNamed(name: string): Page {
  const found = PAGES.find((page) => say(page) === name);
  if (!found) throw new Error(`no page is named ${name}`);
  return found;
}

export function textOf(page: Page): string {
  return changed.get(page) ?? say(`${page}Text`);
}

export function write(page: Page, written: string): void {
  changed.set(page, written);
  showOpenPage();
}

export function showOpenPage(): void {
  text.value = textOf(openPage());
}

chooser.addEventListener("change", showOpenPage);
text.addEventListener("input", () => changed.set(openPage(), text.value));
