// <toolgate-decision>: set its `decision` property to show the outcome, the reason and the checks.
// It speaks the language of the nearest `lang` and takes its colours from theme.css.

/**
 * The fields of a `tinadec.approval_decision.v1` that are shown.
 * @typedef {object} ShownDecision
 * @property {string} decision
 * @property {boolean} needs_human
 * @property {string} decided_by
 * @property {string} code
 * @property {string} reason
 * @property {string} risk
 * @property {readonly { check: string, outcome: string }[]} trace
 */

/** The core's checks in order, in English and Chinese. One that is missing here shows under its own name. */
const CHECKS = new Map([
  ["request", { en: "Request format", zh: "请求格式" }],
  ["availability", { en: "Tool availability", zh: "工具可用性" }],
  ["hard_deny", { en: "Deny rules", zh: "禁止规则" }],
  ["loop_guard", { en: "Loop guard", zh: "循环防护" }],
  ["never_auto", { en: "Always-ask rules", zh: "必须询问的规则" }],
  ["scope", { en: "Paths, branches, remotes", zh: "路径、分支与远程范围" }],
  ["no_approval_needed", { en: "Harmless reads", zh: "无需审批的读取" }],
  ["delegation", { en: "Delegation", zh: "委托开关" }],
  ["risk", { en: "Risk ceiling", zh: "风险上限" }],
  ["auto_approve", { en: "Allow rules", zh: "放行规则" }],
  ["judge", { en: "Model judge", zh: "模型裁决" }],
]);

const WORDS = new Map([
  ["title approve", { en: "Approved", zh: "已批准" }],
  ["title deny", { en: "Denied", zh: "已拒绝" }],
  ["title person", { en: "Needs a person", zh: "需要人工确认" }],
  ["by rule", { en: "by a rule", zh: "由规则决定" }],
  ["by model", { en: "by the model", zh: "由模型决定" }],
  ["by fallback", { en: "by the safe fallback", zh: "由安全兜底决定" }],
  ["low risk", { en: "low risk", zh: "低风险" }],
  ["medium risk", { en: "medium risk", zh: "中风险" }],
  ["elevated risk", { en: "elevated risk", zh: "较高风险" }],
  ["high risk", { en: "high risk", zh: "高风险" }],
  ["critical risk", { en: "critical risk", zh: "极高风险" }],
  ["pass", { en: "passed", zh: "继续" }],
  ["approve", { en: "approved here", zh: "在此批准" }],
  ["deny", { en: "denied here", zh: "在此拒绝" }],
  ["person", { en: "stopped here", zh: "在此转交人工" }],
  ["unreached", { en: "not reached", zh: "未执行" }],
  ["allowed_decisions", { en: "Allowed decisions", zh: "允许的决定" }],
  ["gate", { en: "The gate itself", zh: "审批程序本身" }],
  ["checks", { en: "Checks, in order", zh: "检查（按顺序）" }],
]);

const sheet = new CSSStyleSheet();
sheet.replaceSync(`
  :host { display: block; }
  :host([hidden]) { display: none; }
  * { box-sizing: border-box; }
  .approve { --tone: var(--tg-approve); --soft: var(--tg-approve-soft); --icon: path("M5 12.5l2-2 3.2 3.2L17 6.5l2 2-8.8 9.2z"); }
  .deny { --tone: var(--tg-deny); --soft: var(--tg-deny-soft); --icon: path("M8 6l4 4 4-4 2 2-4 4 4 4-2 2-4-4-4 4-2-2 4-4-4-4z"); }
  .person { --tone: var(--tg-person); --soft: var(--tg-person-soft); --icon: path("M12 5a3.2 3.2 0 100 6.4A3.2 3.2 0 0012 5zM6 18c0-7 12-7 12 0z"); }
  .outcome { padding: 1rem 1.1rem; border-radius: 10px; background: var(--soft); }
  .head { display: flex; flex-wrap: wrap; align-items: center; gap: .35rem .65rem; }
  .icon { display: grid; place-items: center; width: 32px; height: 32px; border-radius: 50%; background: var(--tone); }
  .icon::before { content: ""; width: 24px; height: 24px; background: var(--soft); clip-path: var(--icon); }
  .title { margin-inline-end: auto; color: var(--tone); font-size: 1.375rem; letter-spacing: -.02em; }
  .reason { margin: .6rem 0; overflow-wrap: anywhere; }
  .facts { margin: 0; color: var(--tg-muted); font-size: .8125rem; overflow-wrap: anywhere; }
  code { font: .8125rem var(--tg-mono); overflow-wrap: anywhere; }
  .head code { color: var(--tone); }
  ol { margin: .6rem 0 0; padding: 0; list-style: none; }
  li { position: relative; display: flex; align-items: center; gap: 1rem; min-height: 1.75rem;
    padding: 0 1.1rem 0 calc(1.1rem + 42px); border-radius: 8px; font-size: .875rem; }
  li::before, li::after { content: ""; position: absolute; left: calc(1.1rem + 16px); translate: -50%; }
  li::before { top: -50%; bottom: 50%; z-index: 1; border-left: 2px solid var(--tg-line-strong); }
  li:first-child::before { display: none; }
  li::after { z-index: 2; width: 10px; height: 10px; border-radius: 50%; background: var(--tg-line-strong); }
  .name { min-width: 0; overflow-wrap: anywhere; }
  .state { flex: none; margin-inline-start: auto; color: var(--tg-muted); font-size: .8125rem; }
  .unreached { color: var(--tg-muted); }
  .unreached::before { border-left: 2px dotted var(--tg-line); }
  .unreached::after { background: var(--tg-surface); box-shadow: inset 0 0 0 1.5px var(--tg-line-strong); }
  li[aria-current] { background: var(--soft); color: var(--tone); font-weight: 700; }
  li[aria-current] .state { color: inherit; }
  li[aria-current]::after { width: 14px; height: 14px; background: var(--tone);
    box-shadow: 0 0 0 4px color-mix(in srgb, var(--tone) 25%, transparent); }
`);

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * How a decision is coloured and named.
 * @param {ShownDecision} decision
 * @returns {"approve" | "deny" | "person"}
 */
export function toneOf(decision) {
  if (decision.decision === "approve") return "approve";
  return decision.needs_human ? "person" : "deny";
}

/**
 * @param {string} key
 * @param {"en" | "zh"} language
 */
function word(key, language) {
  return WORDS.get(key)?.[language] ?? key;
}

/**
 * "Approved", "Denied" or "Needs a person".
 * @param {ShownDecision} decision
 * @param {"en" | "zh"} language
 */
export function titleOf(decision, language) {
  return word(`title ${toneOf(decision)}`, language);
}

/**
 * @param {ShownDecision} decision
 * @param {"en" | "zh"} language
 */
function outcome(decision, language) {
  const title = element("strong", "title", titleOf(decision, language));
  // A reason sets what it quotes in backticks.
  const parts = decision.reason.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", "", part) : part));
  const reason = element("p", "reason", ...parts);
  const facts = [`by ${decision.decided_by}`, `${decision.risk} risk`].map((key) => word(key, language));
  return element(
    "div",
    `outcome ${toneOf(decision)}`,
    element("div", "head", element("span", "icon"), title, element("code", "code", decision.code)),
    reason,
    element("p", "facts", facts.join(" · ")),
  );
}

/**
 * @param {ShownDecision} decision
 * @param {"en" | "zh"} language
 */
function pipeline(decision, language) {
  const { trace } = decision;
  const names = [...CHECKS.keys()];
  const last = names.indexOf(trace.at(-1)?.check ?? "");
  const unreached = last < 0 ? [] : names.slice(last + 1).map((check) => ({ check, outcome: "unreached" }));
  const rows = [...trace, ...unreached].map(({ check, outcome }, at) => {
    const name = element("span", "name", CHECKS.get(check)?.[language] ?? word(check, language));
    const row = element("li", outcome, name, element("span", "state", word(outcome, language)));
    if (at === trace.length - 1) row.setAttribute("aria-current", "step");
    return row;
  });
  const list = element("ol", "", ...rows);
  list.setAttribute("aria-label", word("checks", language));
  return list;
}

export class DecisionView extends HTMLElement {
  /** @type {ShownDecision | null} */
  #decision = null;
  #root = this.attachShadow({ mode: "open" });
  #languageWatch = new MutationObserver(() => {
    this.#render();
  });

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [sheet];
    // A value that was set before this module loaded hides the accessor.
    if (Object.hasOwn(this, "decision")) {
      this.#decision = this.decision;
      Reflect.deleteProperty(this, "decision");
    }
  }

  get decision() {
    return this.#decision;
  }

  set decision(decision) {
    this.#decision = decision;
    this.#render();
  }

  connectedCallback() {
    this.#languageWatch.observe(this.ownerDocument, { subtree: true, attributeFilter: ["lang"] });
    this.#render();
  }

  disconnectedCallback() {
    this.#languageWatch.disconnect();
  }

  #render() {
    const language = this.matches(":lang(zh)") ? "zh" : "en";
    const decision = this.#decision;
    this.#root.replaceChildren(...(decision ? [outcome(decision, language), pipeline(decision, language)] : []));
  }
}

customElements.define("toolgate-decision", DecisionView);
