import { DecisionView, titleOf, toneOf } from "../../host/assets/decision-view.js";
import { CodeEditor } from "./code-editor.js";
import { find } from "./dom.js";
import { evaluate, type Evaluation } from "./evaluate.js";
import { CODING_POLICY, type Example, EXAMPLES, type Fields, SHELL, shellRequest } from "./examples.js";
import { Judge } from "./judge.js";
import { firstState, fragmentOf, type State, stateIn } from "./link.js";
import { setUpTabs } from "./tabs.js";
import { language, say, speak } from "./words.js";

/** Browsers limit how often a page may change its address. */
const LINK_DELAY_MS = 250;

const command = find("#command", HTMLInputElement);
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const judge = new Judge((reply) => edit({ reply }));
const editors = (["request", "policy", "manifest"] as const).map((field) => {
  const host = find(`#${field}`, HTMLElement);
  const [file, syntax] = field === "policy" ? (["policy.toml", "toml"] as const) : ([`${field}.json`, "json"] as const);
  const editor = new CodeEditor(host, file, syntax, (text) => {
    if (field === "request") command.value = commandIn(text);
    edit({ [field]: text });
  });
  return { field, editor };
});

let state = firstState();
let isLinkBad = false;
let latestRun = 0;
let linkTimer: number | undefined;

function commandIn(request: string): string {
  try {
    const line = (JSON.parse(request) as { tool_call: { params: { command: unknown } } }).tool_call.params.command;
    return typeof line === "string" ? line : "";
  } catch {
    return "";
  }
}

const isDark = () => (state.theme ? state.theme === "dark" : systemDark.matches);

function edit(fields: Partial<Fields>): void {
  Object.assign(state.fields, fields);
  saveLink();
  void decide();
}

function saveLink(): void {
  clearTimeout(linkTimer);
  linkTimer = window.setTimeout(() => history.replaceState(null, "", fragmentOf(state)), LINK_DELAY_MS);
}

function change(changes: Partial<State>): void {
  state = { ...state, ...changes };
  isLinkBad = false;
  saveLink();
  showState();
}

function openLink(): void {
  clearTimeout(linkTimer);
  const linked = stateIn(location.hash);
  state = linked ?? firstState();
  isLinkBad = !linked;
  showState();
}

function showState(): void {
  speak(state.language ?? (navigator.language.startsWith("zh") ? "zh" : "en"));
  document.documentElement.dataset.theme = state.theme ?? "";
  find("#theme", HTMLElement).setAttribute("aria-pressed", String(isDark()));
  Object.assign(find("#language", HTMLElement), { textContent: say("otherLanguage"), lang: otherLanguage() });
  for (const { example, button } of exampleButtons) {
    button.textContent = example.title?.[language()] ?? "";
    button.setAttribute("aria-pressed", String(example === state.example));
  }
  find("#story", HTMLElement).textContent = isLinkBad ? say("badLink") : state.example.story[language()];
  for (const { field, editor } of editors) editor.setText(state.fields[field]);
  const line = commandIn(state.fields.request);
  if (command.value !== line) command.value = line;
  judge.setReply(state.fields.reply);
  void decide();
}

function otherLanguage() {
  return language() === "en" ? "zh" : "en";
}

async function decide(): Promise<void> {
  const run = ++latestRun;
  const evaluation = await evaluate(state.fields, (prompt) => judge.answer(prompt));
  if (run === latestRun) showEvaluation(evaluation);
}

function showEvaluation({ problems, failure, decision, chatml = "", open }: Evaluation): void {
  find("toolgate-decision", DecisionView).decision = decision ?? null;
  find("#failure", HTMLElement).hidden = !failure;
  find("#failure-text", HTMLElement).textContent = failure ?? "";
  const verdict = find("#verdict", HTMLElement);
  const title = decision ? titleOf(decision, language()) : say("noDecision");
  verdict.className = `badge ${decision ? toneOf(decision) : "deny"}`;
  // A screen reader announces every write.
  if (verdict.textContent !== title) verdict.textContent = title;
  for (const { field, editor } of editors) {
    const remarks = problems.filter(({ source }) => source === field);
    editor.setRemarks(remarks);
    const hasErrors = remarks.some((remark) => remark.is_error);
    find(`#tab-${field}`, HTMLElement).classList.toggle("has-errors", hasErrors);
  }
  const marked = (text: string) => Object.assign(document.createElement("mark"), { textContent: text });
  const parts = chatml.split(/(<\|im_start\|>\w+|<\|im_end\|>)/).map((part, at) => (at % 2 ? marked(part) : part));
  find("#chatml pre", HTMLElement).replaceChildren(...parts);
  find("#output pre", HTMLElement).textContent = decision ? JSON.stringify(decision, null, 2) : "";
  judge.show(open);
}

function exampleButton(example: Example) {
  const button = find("#examples", HTMLElement).appendChild(document.createElement("button"));
  button.addEventListener("click", () => change({ example, fields: { ...example.fields } }));
  return { example, button };
}

async function copyLink(button: HTMLElement): Promise<void> {
  history.replaceState(null, "", fragmentOf(state));
  try {
    await navigator.clipboard.writeText(location.href);
    button.textContent = say("copied");
  } catch {
    button.textContent = say("notCopied");
  }
  setTimeout(() => (button.textContent = say("copyLink")), 2000);
}

const exampleButtons = EXAMPLES.filter(({ title }) => title).map(exampleButton);
command.addEventListener("input", () => {
  // Edits to a shell example's policy carry over to the next command.
  const policy = state.example.fields.policy === CODING_POLICY ? state.fields.policy : CODING_POLICY;
  change({ example: SHELL, fields: { ...SHELL.fields, policy, request: shellRequest(command.value) } });
});
find("#language", HTMLElement).addEventListener("click", () => change({ language: otherLanguage() }));
find("#theme", HTMLElement).addEventListener("click", () => change({ theme: isDark() ? "light" : "dark" }));
const share = find("#share", HTMLElement);
share.addEventListener("click", () => void copyLink(share));
systemDark.addEventListener("change", showState);
addEventListener("hashchange", openLink);
setUpTabs();
openLink();
