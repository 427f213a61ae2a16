// Signing in, and choosing the page.

import { enterTenant, isSignedIn, signIn, signOut, tenantNamed, whoami } from "./api.js";
import { attempt, byId, field, showFarewell, visible } from "./dom.js";
import { showInbox, watchInbox } from "./inbox.js";
import { showLog } from "./log.js";
import { here } from "./place.js";

const RETRY_MS = 2000;

const form = byId("sign-in", HTMLFormElement);
const pages = byId("pages", HTMLElement);
const leave = byId("sign-out", HTMLButtonElement);

/** @type {string | undefined} */
let current;

/** A webhook's link names its tenant. True if the page starts afresh in that one. */
async function followsLinkElsewhere() {
  const linked = here().fields.get("tenant");
  const identity = linked ? await whoami() : undefined;
  if (!linked || identity?.key.role !== "operator" || identity.tenant === linked) return false;
  // A tenant that does not exist would refuse even the request that leads away from it.
  await tenantNamed(linked);
  enterTenant(linked);
  location.reload();
  return true;
}

async function showPage() {
  const { page } = here();
  for (const link of pages.querySelectorAll("a")) {
    link.setAttribute("aria-current", link.hash === `#${page}` ? "page" : "false");
    byId(link.hash.slice(1), HTMLElement).hidden = link.hash !== `#${page}`;
  }
  if (page !== current) scrollTo(0, 0);
  current = page;
  if (await followsLinkElsewhere()) return;
  await Promise.all([showLog(), page === "inbox" && showInbox()]);
}

/** The inbox tells of a service that is away, so this only tries again. */
function showIdentity() {
  whoami().then(
    ({ key, tenant }) => (byId("identity", HTMLElement).textContent = visible(`${key.name} · ${key.role} · ${tenant}`)),
    () => setTimeout(showIdentity, RETRY_MS),
  );
}

function enter() {
  form.remove();
  pages.hidden = leave.hidden = false;
  addEventListener("hashchange", () => attempt(showPage));
  attempt(showPage);
  showIdentity();
  void watchInbox();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(() => signIn(field(form, "key"), field(form, "tenant")).then(enter));
});
leave.addEventListener("click", () => {
  signOut();
  location.reload();
});

if (isSignedIn()) {
  enter();
} else {
  Object.assign(form.elements.namedItem("tenant") ?? {}, { value: here().fields.get("tenant") ?? "" });
  form.hidden = false;
  showFarewell();
}
