// The calls that wait for a person.

import { answerForm } from "./answer.js";
import { ApiError, PAGE, now, pendingApprovals, whoami, wholeRecord } from "./api.js";
import { button, byId, element, forgetOutage, leaveIfRefused, say, sentenceOf, visible } from "./dom.js";
import { callOf, projectOf } from "./fate.js";
import { addressOf, here } from "./place.js";
import { fateView, recordView } from "./record.js";

/** @typedef {import("./api.js").AuditRecord} AuditRecord */

const POLL_MS = 1000;

const queue = byId("queue", HTMLUListElement);
const question = byId("question", HTMLElement);
const title = byId("inbox-title", HTMLElement);
const notice = byId("inbox-notice", HTMLElement);
const empty = byId("inbox-empty", HTMLElement);

/** @type {Map<string, { item: HTMLElement, opener: HTMLElement, clock: HTMLElement }>} */
const rows = new Map();
/**
 * The call on show. It has a form for as long as it is known to wait.
 * @type {{ id: string, isLoaded?: boolean, form?: ReturnType<typeof answerForm> } | undefined}
 */
let shown;
let latestRefresh = 0;
let isCurrent = false;

/** @param {AuditRecord} record */
function timeLeft(record) {
  const seconds = Math.max(0, Math.round((Date.parse(record.approval?.expires_at ?? "") - now()) / 1000));
  if (seconds < 60) return `${seconds} s left`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min left` : `${Math.floor(seconds / 3600)} h left`;
}

/** @param {AuditRecord} record */
function addRow(record) {
  const clock = element("span", "muted clock");
  const tool = element("strong", "clip", visible(record.tool) || "Unreadable request");
  const asker = element(
    "span",
    "muted clip",
    [visible(record.key_name ?? ""), projectOf(record)].filter(Boolean).join(" · "),
  );
  const call = element("code", "lines", visible(record.summary));
  const opener = button("", () => record.id === shown?.id || moveOn(record.id), tool, clock, call, asker);
  const row = { item: element("li", "", opener), opener, clock };
  rows.set(record.id, row);
  queue.append(row.item);
  return row;
}

function layOut() {
  for (const [id, { opener }] of rows) opener.setAttribute("aria-current", String(id === shown?.id));
  queue.hidden = rows.size === 0;
  question.hidden = !shown;
  empty.hidden = !isCurrent || rows.size > 0 || Boolean(shown);
}

/** Call it before the controls go, or the keyboard would start over at the top of the page. */
function keepFocus() {
  if (question.contains(document.activeElement)) title.focus({ preventScroll: true });
}

/**
 * The person has turned away from the call on show, so what was said of earlier ones goes too.
 * @param {string} [id] The default is the most urgent.
 */
function moveOn(id) {
  say(notice, "");
  return show(id);
}

/** @param {string} [id] The default is the most urgent. */
async function show(id = rows.keys().next().value) {
  shown = id === undefined ? undefined : { id };
  keepFocus();
  question.replaceChildren();
  // A link that led here must not bring its call back at the next reload.
  if (here().fields.has("call") && here().fields.get("call") !== id) {
    history.replaceState(null, "", addressOf("inbox", []));
  }
  layOut();
  await load();
}

async function load() {
  const own = shown;
  if (!own) return;
  const record = await wholeRecord(own.id).catch((/** @type {unknown} */ error) => {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  });
  if (own !== shown || own.isLoaded) return;
  own.isLoaded = true;
  if (!record) {
    const linked = here().fields.get("tenant");
    const advice = linked ? ` The link is for the tenant “${visible(linked)}”, so it needs a key of that one.` : "";
    return question.replaceChildren(ending(element("p", "fate person", `This tenant has no such call.${advice}`)));
  }
  const { view, end } = recordView(record);
  if (record.approval?.status === "pending") own.form = answerForm(record, end, settle.bind(null, record));
  question.replaceChildren(view, own.form?.view ?? ending(fateView(record)));
  if (here().page === "inbox") scrollTo(0, 0);
}

/**
 * What stands in place of the form. No other call slides in under the eyes of a person who is reading.
 * @param {Node[]} lines
 */
function ending(...lines) {
  const story = element("div", "grow stack", ...lines);
  story.role = "status";
  const next = button("", () => moveOn(), "Go on");
  return element("div", "answer", story, next);
}

/**
 * Whether this very answer is on record. It is if the person sent it twice, because the first reply was lost.
 * @param {string} id
 * @param {"approve" | "deny"} decision
 */
async function hasArrived(id, decision) {
  const [{ approval }, { key }] = await Promise.all([wholeRecord(id), whoami()]);
  return approval?.answered_by?.endsWith(`(${key.id})`) && (approval.status === "denied") === (decision === "deny");
}

/**
 * @param {AuditRecord} record
 * @param {"approve" | "deny"} decision
 * @param {boolean} wasFirst False if another answer, or the end of its time, came before.
 */
async function settle(record, decision, wasFirst) {
  if (!wasFirst && !(await hasArrived(record.id, decision))) {
    say(notice, `Your answer did not count: ${callOf(record)}`);
    return showFate(record.id);
  }
  say(notice, `You ${decision === "approve" ? "approved" : "denied"}: ${callOf(record)}`);
  // A listing that is on its way may still hold it.
  latestRefresh++;
  rows.get(record.id)?.item.remove();
  rows.delete(record.id);
  if (shown?.id === record.id) await show();
}

/**
 * Puts what became of the call on show in place of its form, unless it still waits.
 * @param {string} id
 */
async function showFate(id) {
  const record = await wholeRecord(id);
  const form = shown?.id === id ? shown.form : undefined;
  if (!shown || !form || record.approval?.status === "pending") return;
  const draft = form.draft() === record.approval?.comment ? "" : form.draft();
  const unsent = draft ? [element("p", "muted", `Your comment was not sent: “${draft}”`)] : [];
  if (!form.isSending()) say(notice, "");
  keepFocus();
  form.view.replaceWith(ending(fateView(record), ...unsent));
  shown.form = undefined;
}

async function refresh() {
  const turn = ++latestRefresh;
  const pending = await pendingApprovals();
  if (turn !== latestRefresh) return;
  isCurrent = true;
  // Rows are kept, and with them the focus and the pointer's target.
  for (const [id, { item }] of rows) {
    if (pending.some((record) => record.id === id)) continue;
    item.remove();
    rows.delete(id);
  }
  for (const record of pending) (rows.get(record.id) ?? addRow(record)).clock.textContent = timeLeft(record);
  showCount(rows.size > 0 ? `${rows.size}${rows.size === PAGE ? "+" : ""}` : "");

  if (!shown) await show();
  else if (!shown.isLoaded) await load();
  else if (shown.form && !shown.form.isSending() && !rows.has(shown.id)) await showFate(shown.id);
}

/** @param {string} count */
function showCount(count) {
  say(byId("waiting", HTMLElement), count);
  document.title = count ? `(${count}) toolgate` : "toolgate";
  layOut();
}

export async function showInbox() {
  const linked = here().fields.get("call");
  if (linked && linked !== shown?.id) await moveOn(linked);
  else shown?.form?.arm();
}

/** Keeps the inbox, and the count in the header, up to date. */
export async function watchInbox() {
  const outage = byId("outage", HTMLElement);
  document.addEventListener("visibilitychange", () => shown?.form?.arm());
  for (;;) {
    try {
      await refresh();
      if (!outage.hidden) {
        forgetOutage();
        shown?.form?.forgetOutage();
      }
      say(outage, "");
    } catch (error) {
      leaveIfRefused(error);
      isCurrent = false;
      showCount("?");
      say(outage, `${sentenceOf(error)} What you see may be out of date. Trying again…`);
    }
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
}
