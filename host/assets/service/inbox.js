// The calls that wait for a person.

import { ApiError, PAGE, answer, pendingApprovals, wholeRecord } from "./api.js";
import { button, byId, element, showProblem, visible } from "./dom.js";
import { recordView } from "./record.js";

/** @typedef {import("./api.js").AuditRecord} AuditRecord */

const POLL_MS = 1000;
/** A click that was meant for the call before must not land on this one. */
const ARMING_MS = 600;

const queue = byId("queue", HTMLUListElement);
const question = byId("question", HTMLElement);
const notice = byId("inbox-notice", HTMLElement);

/** @type {Map<string, { item: HTMLElement, link: HTMLElement, clock: HTMLElement }>} */
const rows = new Map();
/** @type {string | undefined} */
let shown;
let latestRefresh = 0;

/** @param {AuditRecord} record */
function timeLeft(record) {
  const seconds = Math.max(0, Math.round((Date.parse(record.approval?.expires_at ?? "") - Date.now()) / 1000));
  if (seconds < 60) return `${seconds} s left`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min left` : `${Math.floor(seconds / 3600)} h left`;
}

/** @param {AuditRecord} record */
function addRow(record) {
  const clock = element("span", "muted clock");
  const tool = element("strong", "clip", visible(record.tool) || "Unreadable request");
  const link = button("", () => show(record.id), tool, clock, element("code", "clip", visible(record.summary)));
  const row = { item: element("li", "", link), link, clock };
  rows.set(record.id, row);
  queue.append(row.item);
  return row;
}

/** @param {AuditRecord} record */
function answerForm(record) {
  const comment = element("input", "");
  comment.maxLength = 1000;
  const controls = element("fieldset", "answer", element("label", "field grow", "Comment for the agent", comment));
  /** @param {"approve" | "deny"} decision */
  const send = async (decision) => {
    controls.disabled = true;
    try {
      await answer(record.id, decision, comment.value);
      notice.textContent = `${decision === "approve" ? "Approved" : "Denied"}: ${visible(record.tool)}`;
    } catch (error) {
      controls.disabled = false;
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      notice.textContent = `Your answer did not count: ${error.message}.`;
    }
    if (shown === record.id) shown = undefined;
    await refresh();
  };
  const approve = button("primary", () => send("approve"), "Approve once");
  approve.disabled = true;
  setTimeout(() => (approve.disabled = false), ARMING_MS);
  const deny = button("danger", () => send("deny"), "Deny");
  controls.append(deny, approve);
  return controls;
}

/** @param {string} id */
async function show(id) {
  shown = id;
  for (const [own, { link }] of rows) link.setAttribute("aria-current", String(own === id));
  question.replaceChildren();
  const record = await wholeRecord(id);
  if (shown === id) question.replaceChildren(recordView(record, answerForm(record)));
}

async function refresh() {
  const turn = ++latestRefresh;
  const pending = await pendingApprovals();
  if (turn !== latestRefresh) return;
  // Rows are kept, and with them the focus and the pointer's target.
  for (const [id, { item }] of rows) {
    if (pending.some((record) => record.id === id)) continue;
    item.remove();
    rows.delete(id);
  }
  for (const record of pending) (rows.get(record.id) ?? addRow(record)).clock.textContent = timeLeft(record);

  const count = `${pending.length}${pending.length === PAGE ? "+" : ""}`;
  const [first] = rows.keys();
  Object.assign(byId("waiting", HTMLElement), { textContent: count, hidden: !first });
  document.title = first ? `(${count}) toolgate` : "toolgate";
  byId("inbox-empty", HTMLElement).hidden = Boolean(first);
  byId("inbox-split", HTMLElement).hidden = !first;

  if (shown && !rows.has(shown)) {
    // No other call slides in under the eyes of a person who is reading this one.
    question.replaceChildren(element("p", "empty muted", "That call was answered elsewhere, or has expired."));
    if (!first) shown = undefined;
  } else if (!shown && first) {
    await show(first);
  }
}

/** Keeps the inbox, and the count in the header, up to date. */
export async function watchInbox() {
  let wasFailing = false;
  for (;;) {
    try {
      await refresh();
      if (wasFailing) showProblem();
      wasFailing = false;
    } catch (error) {
      showProblem(error);
      wasFailing = true;
    }
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
}
