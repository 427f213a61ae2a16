// The log's two charts.

import { button, element, visible } from "./dom.js";

/** @typedef {import("./api.js").Stats} Stats */

const OUTCOMES = /** @type {const} */ (["approved", "asked", "denied"]);
const DAY_SECONDS = 86_400;

/**
 * @param {string} className
 * @param {"height" | "width"} side
 * @param {number} share
 */
function bar(className, side, share) {
  const made = element("span", className);
  made.style[side] = `${share * 100}%`;
  return made;
}

/** @param {Stats} stats */
export function overTime({ periods, period_seconds }) {
  /** @type {Intl.DateTimeFormatOptions} */
  const clock = period_seconds < DAY_SECONDS ? { hour: "2-digit", minute: "2-digit" } : {};
  // A day starts by today's offset from UTC, so its noon has the right date on either side of a change.
  const toNoon = period_seconds < DAY_SECONDS ? 0 : DAY_SECONDS * 500;
  const format = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", ...clock });
  /** @param {{ start: string } | undefined} period */
  const startOf = (period) => (period ? format.format(Date.parse(period.start) + toNoon) : "");

  const totals = OUTCOMES.map((outcome) => periods.reduce((sum, period) => sum + period[outcome], 0));
  const legend = OUTCOMES.map((outcome, index) =>
    element(
      "li",
      "",
      element("strong", "", (totals[index] ?? 0).toLocaleString()),
      element("span", `swatch ${outcome}`),
      ` ${outcome}`,
    ),
  );
  const most = Math.max(...periods.map((period) => period.approved + period.asked + period.denied));
  const columns = periods.map((period) => {
    const parts = OUTCOMES.filter((outcome) => period[outcome] > 0);
    const column = element("li", "", ...parts.map((outcome) => bar(outcome, "height", period[outcome] / most)));
    column.title = `${startOf(period)}: ${OUTCOMES.map((outcome) => `${period[outcome]} ${outcome}`).join(", ")}`;
    column.append(element("span", "visually-hidden", column.title));
    return column;
  });
  const ends = [periods[0], periods.length > 1 ? periods.at(-1) : undefined];
  return [
    element("ul", "totals", ...legend),
    element("p", "axis muted", most.toLocaleString()),
    element("ol", "columns", ...columns),
    element("p", "axis muted", ...ends.map((period) => element("span", "", startOf(period)))),
  ];
}

/**
 * @param {Stats} stats
 * @param {boolean} isOfOneOutcome
 * @param {(text: string) => unknown} search
 */
export function mostAsked({ most_asked }, isOfOneOutcome, search) {
  const most = most_asked[0]?.count;
  if (!most)
    return element("p", "muted", isOfOneOutcome ? "No person chose this outcome." : "None of these went to a person.");
  const items = most_asked.map(({ tool, summary, code, count }) => {
    const label = element("code", "lines", element("strong", "", visible(tool)), ` ${visible(summary)}`);
    const parts = [label, element("span", "", count.toLocaleString()), bar("asked meter", "width", count / most)];
    const link = button("plain", () => search(summary.replace(/…$/, "") || tool), ...parts);
    link.title = code;
    return element("li", "", link);
  });
  return element("ol", "ranking", ...items);
}
