// The audit log: its filters, charts and records.

import { PAGE, records, stats, wholeRecord } from "./api.js";
import { mostAsked, overTime } from "./chart.js";
import { attempt, button, byId, element, field, visible } from "./dom.js";
import { recordView } from "./record.js";

/** @typedef {import("./api.js").AuditRecord} AuditRecord */

const TONES = { approved: "approve", asked: "person", denied: "deny" };
const TIME = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

const filters = byId("filters", HTMLFormElement);
const rows = byId("rows", HTMLTableSectionElement);
const more = byId("more", HTMLButtonElement);
const dialog = byId("record", HTMLDialogElement);

/** The search on show. An answer to any other is dropped. */
let query = new URLSearchParams();

/** @param {string} id */
async function open(id) {
  byId("record-body", HTMLElement).replaceChildren(recordView(await wholeRecord(id)));
  dialog.showModal();
}

/** @param {AuditRecord} record */
function row(record) {
  const tool = element("strong", "", visible(record.tool) || "Unreadable request");
  const call = button("plain", () => open(record.id), element("code", "clip", tool, ` ${visible(record.summary)}`));
  const status = record.approval?.status ?? "";
  return element(
    "tr",
    "",
    element("td", "muted", TIME.format(new Date(record.at))),
    element("td", "", element("span", `badge ${TONES[record.outcome]}`, record.outcome)),
    element("td", "", call),
    element("td", "wide", element("code", "clip", visible(record.decision.code))),
    element("td", "wide muted", status === "used" ? "approved" : status),
  );
}

/** @param {AuditRecord[]} page */
function append(page) {
  rows.append(...page.map(row));
  more.hidden = page.length < PAGE;
  query.set("before", page.at(-1)?.id ?? "");
}

async function showOlder() {
  const own = query;
  more.disabled = true;
  const page = await records(own).finally(() => (more.disabled = false));
  if (own === query) append(page);
}

/** @param {string} text */
function searchFor(text) {
  Object.assign(filters.elements.namedItem("search") ?? {}, { value: text });
  return showLog();
}

export async function showLog() {
  const given = ["search", "outcome", "since"].map((name) => [name, field(filters, name)]);
  const own = (query = new URLSearchParams(given.filter(([, value]) => value)));
  const [page, counts] = await Promise.all([records(own), stats(own)]);
  if (own !== query) return;
  byId("over-time", HTMLElement).replaceChildren(...overTime(counts));
  byId("most-asked", HTMLElement).replaceChildren(mostAsked(counts, searchFor));
  for (const id of ["charts", "table"]) byId(id, HTMLElement).hidden = page.length === 0;
  byId("no-rows", HTMLElement).hidden = page.length > 0;
  rows.replaceChildren();
  append(page);
}

filters.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(showLog);
});
filters.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement) attempt(showLog);
});
more.addEventListener("click", () => attempt(showOlder));
byId("close-record", HTMLButtonElement).addEventListener("click", () => dialog.close());
