import { find, messageOf } from "./dom.js";
import { retell } from "./words.js";

/** Shows that the module is loading, and offers another try after each failure. Ends once it is there. */
export async function loadWithNotice(load: () => Promise<void>): Promise<void> {
  const [notice, retry] = [find("#loading", HTMLElement), find("#retry", HTMLElement)];
  const tell = (word: "loading" | "notLoaded", cause = "") => {
    retell(find("#loading-text", HTMLElement), word);
    find("#loading-cause", HTMLElement).textContent = cause;
    retry.hidden = word === "loading";
  };
  for (;;) {
    tell("loading");
    try {
      await load();
      notice.hidden = true;
      return;
    } catch (error) {
      tell("notLoaded", messageOf(error));
      await new Promise((resolve) => retry.addEventListener("click", resolve, { once: true }));
    }
  }
}
