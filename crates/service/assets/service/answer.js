// The controls that answer one question. They stay in view, and take no click that was meant for another.

import { ApiError, answer } from "./api.js";
import { button, element, leaveIfRefused, say, sentenceOf } from "./dom.js";

/** A call must have been on show for this long. */
const ARMING_MS = 1000;
const UNREAD = "Scroll to the end of the call to approve it.";

/**
 * @param {import("./api.js").AuditRecord} record
 * @param {HTMLElement} end A yes is taken once this has been in view.
 * @param {(decision: "approve" | "deny", wasFirst: boolean) => Promise<void>} onSettled
 */
export function answerForm(record, end, onSettled) {
  const comment = Object.assign(element("input", ""), { maxLength: 1000 });
  const [problem, hint] = [element("p", "problem"), element("p", "hint muted")];
  problem.role = "alert";
  let [isArmed, isRead, isSending] = [false, false, false];

  /** @param {"approve" | "deny"} decision */
  async function send(decision) {
    isSending = true;
    // A button that is disabled drops the focus.
    view.focus({ preventScroll: true });
    say(problem, "");
    update();
    try {
      await answer(record.id, decision, comment.value);
    } catch (error) {
      if (error instanceof ApiError && error.status === 409) {
        return await onSettled(decision, false).finally(() => (isSending = false));
      }
      leaveIfRefused(error);
      const fate = error instanceof ApiError && error.isPassing ? "may not have arrived" : "was not taken";
      say(problem, `Your answer ${fate}. ${sentenceOf(error)}`);
      isSending = false;
      return update();
    }
    await onSettled(decision, true);
  }

  /** @type {(className: string, decision: "approve" | "deny", label: string) => HTMLButtonElement} */
  const choice = (className, decision, label) =>
    button(className, (click) => click.detail > 1 || send(decision), label);
  const deny = choice("danger", "deny", "Deny");
  const approve = choice("primary", "approve", record.decision.remembers ? "Approve" : "Approve once");
  const label = element("label", "field grow", "Comment for the agent", comment);
  const view = element("div", "answer", problem, hint, label, deny, approve);
  view.tabIndex = -1;

  function update() {
    deny.disabled = isSending || !isArmed;
    approve.disabled = deny.disabled || !isRead;
    say(hint, isArmed && !isRead ? UNREAD : "");
  }

  /** The service is back, and the question still waits. */
  function forgetOutage() {
    if (!problem.hidden) say(problem, "Your answer did not arrive. Give it again.");
  }

  function watchReading() {
    if (!view.isConnected) return removeEventListener("scroll", watchReading);
    // The controls cover the foot of the window, and a page that is not on show has no height.
    const [{ top, height }, controls] = [end.getBoundingClientRect(), view.getBoundingClientRect()];
    isRead ||= height > 0 && top <= controls.top;
    update();
  }

  /** Call it whenever the call comes on show. */
  function arm() {
    isArmed = false;
    update();
    clearTimeout(arming);
    arming = setTimeout(() => {
      isArmed = true;
      watchReading();
    }, ARMING_MS);
  }

  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let arming;
  say(problem, "");
  addEventListener("scroll", watchReading, { passive: true });
  new ResizeObserver(watchReading).observe(view);
  arm();
  return { view, arm, draft: () => comment.value.trim(), isSending: () => isSending, forgetOutage };
}
