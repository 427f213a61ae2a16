// Signing in, and choosing the page.

import { isSignedIn, signIn, signOut } from "./api.js";
import { attempt, byId, field } from "./dom.js";
import { watchInbox } from "./inbox.js";
import { showLog } from "./log.js";

const form = byId("sign-in", HTMLFormElement);
const pages = byId("pages", HTMLElement);
const leave = byId("sign-out", HTMLButtonElement);

function showPage() {
  const current = location.hash === "#log" ? "#log" : "#inbox";
  for (const link of pages.querySelectorAll("a")) {
    link.setAttribute("aria-current", link.hash === current ? "page" : "false");
    byId(link.hash.slice(1), HTMLElement).hidden = link.hash !== current;
  }
  scrollTo(0, 0);
  if (current === "#log") attempt(showLog);
}

function enter() {
  form.remove();
  pages.hidden = leave.hidden = false;
  addEventListener("hashchange", showPage);
  showPage();
  attempt(watchInbox);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(() => signIn(field(form, "key"), field(form, "tenant")).then(enter));
});
leave.addEventListener("click", () => {
  signOut();
  location.reload();
});

if (isSignedIn()) enter();
else form.hidden = false;
