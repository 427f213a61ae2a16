// The audit log: its filters, charts and records.

import { ApiError, PAGE, records, stats, wholeRecord } from "./api.js";
import { mostAsked, overTime } from "./chart.js";
import { attempt, byId, element, field, leaveIfRefused, link, say, sentenceOf, visible } from "./dom.js";
import { answererOf, fateOf, projectOf } from "./fate.js";
import { addressOf, here } from "./place.js";
import { fateView, recordView } from "./record.js";

/**
 * @typedef {import("./api.js").AuditRecord} AuditRecord
 * @typedef {{ address: string, query: URLSearchParams, last?: string }} Search
 */

/** Each with the value that it has where the address names none. */
const FILTERS = {
  ...{ search: "", outcome: "", since: "7d" },
  ...{ project: "", task: "", asker: "", approver: "", tool: "", code: "", door: "", until: "" },
};
const RETRY_MS = 2000;
const TIME = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

const filters = byId("filters", HTMLFormElement);
const moreFilters = byId("more-filters", HTMLDetailsElement);
const rows = byId("rows", HTMLTableSectionElement);
const more = byId("more", HTMLButtonElement);
const status = byId("log-status", HTMLElement);
const dialog = byId("record", HTMLDialogElement);

/**
 * The search on show, and the last record that it has listed. An answer to any other is dropped.
 * @type {Search | undefined}
 */
let search;

/** The filters that the address names, without the record. */
const namedFilters = () => [...here().fields].filter(([name]) => Object.hasOwn(FILTERS, name));

/** @param {AuditRecord} record */
function row(record) {
  const { tone, word } = fateOf(record);
  const tool = element("strong", "", visible(record.tool) || "Unreadable request");
  const address = addressOf("log", [...namedFilters(), ["record", record.id]]);
  // A collected answer has a row of its own, beside that of its question.
  const outcome = record.outcome === "asked" && record.approval?.answered_at ? `asked, ${word}` : word;
  return element(
    "tr",
    "",
    element("td", "muted time", TIME.format(new Date(record.at))),
    element("td", "outcome", element("span", `badge ${tone}`, outcome)),
    element("td", "call", link("plain", address, element("code", "lines", tool, ` ${visible(record.summary)}`))),
    element("td", "wide", element("code", "clip", visible(record.decision.code))),
    element(
      "td",
      "wide muted",
      Object.assign(element("span", "clip", projectOf(record)), { title: visible(record.project ?? "") }),
    ),
    element("td", "wide muted", element("span", "clip", visible(record.key_name ?? record.door))),
    element("td", "wide muted", element("span", "clip", answererOf(record))),
  );
}

/**
 * @param {Search} own
 * @param {AuditRecord[]} page
 */
function append(own, page) {
  rows.append(...page.map(row));
  more.hidden = page.length < PAGE;
  own.last = page.at(-1)?.id;
}

async function showOlder() {
  const own = search;
  if (!own?.last) return;
  more.disabled = true;
  const older = new URLSearchParams([...own.query, ["before", own.last]]);
  const page = await records(older).finally(() => (more.disabled = false));
  if (own === search) append(own, page);
}

/** @param {Search} own */
async function load(own) {
  try {
    const [page, counts] = await Promise.all([records(own.query), stats(own.query)]);
    if (own !== search) return;
    byId("over-time", HTMLElement).replaceChildren(...overTime(counts));
    byId("most-asked", HTMLElement).replaceChildren(mostAsked(counts, own.query.has("outcome"), searchFor));
    for (const id of ["charts", "table"]) byId(id, HTMLElement).hidden = page.length === 0;
    say(status, page.length > 0 ? "" : "No decision matches.");
    append(own, page);
  } catch (error) {
    leaveIfRefused(error);
    if (own !== search) return;
    const willRetry = error instanceof ApiError && error.isPassing;
    say(status, `The log could not be read. ${sentenceOf(error)}${willRetry ? " Trying again…" : ""}`);
    if (willRetry) setTimeout(() => own === search && void load(own), RETRY_MS);
  }
}

/** No row of another search may stand under these filters. */
function startSearch() {
  const values = Object.entries({ ...FILTERS, ...Object.fromEntries(namedFilters()) });
  for (const [name, value] of values) {
    const control = filters.elements.namedItem(name);
    if (control instanceof HTMLSelectElement && ![...control.options].some((option) => option.value === value)) {
      control.add(new Option(value));
    }
    Object.assign(control ?? {}, { value: onOneLine(value) });
    if (value && control instanceof Node && moreFilters.contains(control)) moreFilters.open = true;
  }
  rows.replaceChildren();
  for (const id of ["charts", "table", "more"]) byId(id, HTMLElement).hidden = true;
  say(status, "Searching…");
  search = {
    address: addressOf("log", namedFilters()),
    query: new URLSearchParams(values.filter(([, value]) => value)),
  };
  return load(search);
}

/** A field holds no line break. */
const onOneLine = (/** @type {string} */ text) => text.replace(/[\r\n]/g, " ").trim();

/** A field that is as the address left it stands for the address's own text. */
function valueOf(/** @type {string} */ name) {
  const [typed, named] = [field(filters, name), here().fields.get(name)];
  return named !== null && onOneLine(named) === typed ? named : typed;
}

/** @param {Record<string, string>} [chosen] These come before the fields. */
function submit(chosen) {
  const values = Object.entries(FILTERS).map(([name, usual]) => ({
    name,
    usual,
    value: chosen?.[name] ?? valueOf(name),
  }));
  const given = values.filter(({ usual, value }) => value !== usual).map(({ name, value }) => [name, value]);
  const address = addressOf("log", given);
  if (address === search?.address) return startSearch();
  location.hash = address;
}

const searchFor = (/** @type {string} */ text) => submit({ search: text });

/** @param {string} id */
async function open(id) {
  const record = await wholeRecord(id);
  if (here().page !== "log" || here().fields.get("record") !== id) return;
  const isWaiting = record.approval?.status === "pending";
  const toInbox = isWaiting ? [element("p", "", link("", addressOf("inbox", [["call", id]]), "Answer it"))] : [];
  byId("record-body", HTMLElement).replaceChildren(fateView(record), ...toInbox, recordView(record).view);
  dialog.showModal();
}

/** Follows the address, also when it has left the log. */
export async function showLog() {
  const { page, fields } = here();
  const id = page === "log" ? fields.get("record") : null;
  if (!id) dialog.close();
  if (page !== "log") return void (search = undefined);
  const isNew = search?.address !== addressOf("log", namedFilters());
  await Promise.all([isNew && startSearch(), id && open(id)]);
}

filters.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(() => submit());
});
filters.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement) attempt(() => submit());
});
more.addEventListener("click", () => attempt(showOlder));
byId("close-record", HTMLButtonElement).addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => {
  const isLinked = here().page === "log" && here().fields.has("record");
  if (isLinked && !dialog.open) history.replaceState(null, "", addressOf("log", namedFilters()));
});
