import { find, findAll } from "./dom.js";

/** Makes the page's one tab list work by click and by arrow keys. */
export function setUpTabs(): void {
  const tabs = findAll("[role=tab]");
  const select = (chosen: HTMLElement | undefined) => {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", String(tab === chosen));
      tab.tabIndex = tab === chosen ? 0 : -1;
      find(`[aria-labelledby=${tab.id}]`, HTMLElement).hidden = tab !== chosen;
    }
  };
  tabs.forEach((tab, at) => {
    tab.addEventListener("click", () => select(tab));
    tab.addEventListener("keydown", (event) => {
      const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      select(tabs.at(to));
      tabs.at(to)?.focus();
    });
  });
  select(tabs[0]);
}
