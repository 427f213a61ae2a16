// The language and the theme, which both pages carry in their links.

import { find } from "./dom.js";
import { type Language, language, say, speak } from "./words.js";

/** Unset, they follow the browser. */
export interface Appearance {
  language?: Language | undefined;
  theme?: "light" | "dark" | undefined;
}

const systemDark = matchMedia("(prefers-color-scheme: dark)");

export function appearanceIn(link: URLSearchParams): Appearance {
  return {
    language: (["en", "zh"] as const).find((name) => name === link.get("lang")),
    theme: (["light", "dark"] as const).find((name) => name === link.get("theme")),
  };
}

export function linkTo({ language, theme }: Appearance): URLSearchParams {
  return new URLSearchParams({ ...(language && { lang: language }), ...(theme && { theme }) });
}

const otherLanguage = () => (language() === "en" ? "zh" : "en");

function isDark(): boolean {
  const { theme } = document.documentElement.dataset;
  return theme ? theme === "dark" : systemDark.matches;
}

export function showAppearance(chosen: Appearance): void {
  speak(chosen.language ?? (navigator.language.startsWith("zh") ? "zh" : "en"));
  document.documentElement.dataset.theme = chosen.theme ?? "";
  find("#theme", HTMLElement).setAttribute("aria-pressed", String(isDark()));
  Object.assign(find("#language", HTMLElement), { textContent: say("otherLanguage"), lang: otherLanguage() });
}

export function onAppearanceChange(change: (changes: Appearance) => void): void {
  find("#language", HTMLElement).addEventListener("click", () => change({ language: otherLanguage() }));
  find("#theme", HTMLElement).addEventListener("click", () => change({ theme: isDark() ? "light" : "dark" }));
  systemDark.addEventListener("change", () => change({}));
}
