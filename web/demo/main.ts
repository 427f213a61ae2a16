import { loadWasm } from "toolgate";

import { DecisionView, titleOf, toneOf } from "../../crates/service/assets/decision-view.js";
import { onAppearanceChange, showAppearance } from "./appearance.js";
import { CodeEditor } from "./code-editor.js";
import { commandIn, withCommand } from "./command.js";
import { find } from "./dom.js";
import { evaluate, type Evaluation } from "./evaluate.js";
import { type Example, EXAMPLES, type Fields, SHELL } from "./examples.js";
import { Judge } from "./judge.js";
import { fieldsIn, firstState, fragmentOf, type State, stateIn } from "./link.js";
import { loadWithNotice } from "./loading.js";
import { setUpTabs } from "./tabs.js";
import { language, retell, say } from "./words.js";

/** Browsers limit how often a page may change its address. */
const LINK_DELAY_MS = 250;

const command = find("#command", HTMLTextAreaElement);
const judge = new Judge((reply) => edit(reply === undefined ? {} : { reply }));
const editors = (["request", "policy", "manifest"] as const).map((field) => {
  const host = find(`#${field}`, HTMLElement);
  const [file, syntax] = field === "policy" ? (["policy.toml", "toml"] as const) : ([`${field}.json`, "json"] as const);
  const editor = new CodeEditor(host, file, syntax, (text) => {
    if (field === "request") showCommand(commandIn(text) ?? "");
    edit({ [field]: text });
  });
  return { field, editor };
});

let state = firstState();
let isLinkBad = false;
let latestRun = 0;
let linkTimer: number | undefined;

function edit(edits: Partial<Fields>): void {
  state = { ...state, edits: { ...state.edits, ...edits } };
  saveLink();
  void decide();
}

/** A link must give the answer that is on the screen, so it holds the reply that counts now. */
function writeLink(): void {
  clearTimeout(linkTimer);
  const reply = judge.servedReply();
  const edits = reply === undefined ? state.edits : { ...state.edits, reply };
  history.replaceState(null, "", fragmentOf({ ...state, edits }));
  editorExample.hash = location.hash;
}

function saveLink(): void {
  clearTimeout(linkTimer);
  linkTimer = window.setTimeout(writeLink, LINK_DELAY_MS);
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
  editorExample.hash = linked ? location.hash : "";
  showState();
}

function showCommand(line: string): void {
  // A text area reads a carriage return as a new line, and a shell does not.
  const shown = line.replaceAll("\r", "␍");
  if (command.value !== shown) command.value = shown;
  command.rows = shown.split("\n").length;
}

function showState(): void {
  showAppearance(state);
  for (const { example, button } of exampleButtons) {
    button.textContent = example.title?.[language()] ?? "";
    button.setAttribute("aria-pressed", String(example === state.example));
  }
  const story = find("#story", HTMLElement);
  story.textContent = isLinkBad ? say("badLink") : state.example.story[language()];
  story.classList.toggle("warning", isLinkBad);
  const fields = fieldsIn(state);
  for (const { field, editor } of editors) editor.setText(fields[field]);
  showCommand(commandIn(fields.request) ?? "");
  judge.setReply(fields.reply);
  void decide();
}

async function decide(): Promise<void> {
  const run = ++latestRun;
  await loaded;
  const fields = fieldsIn(state);
  const evaluation = await evaluate(fields, language(), () => judge.answer(fields));
  if (run === latestRun) showEvaluation(evaluation, fields);
}

function showEvaluation({ problems, failure, decision, chatml = "", open }: Evaluation, fields: Fields): void {
  const result = find(".result", HTMLElement);
  // On a phone the editors lie below this card, and would jump under the visitor's fingers.
  result.style.minHeight = failure ? `${result.offsetHeight}px` : "";
  judge.show(fields, open);
  const isAwaited = judge.isAwaited();
  find("#awaited", HTMLElement).hidden = !isAwaited;
  find("toolgate-decision", DecisionView).decision = isAwaited ? null : (decision ?? null);
  find("#failure", HTMLElement).hidden = !failure;
  find("#failure-text", HTMLElement).textContent = failure ?? "";
  const verdict = find("#verdict", HTMLElement);
  const title = decision && !isAwaited ? titleOf(decision, language()) : say(isAwaited ? "awaited" : "noDecision");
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
}

function exampleButton(example: Example) {
  const button = find("#examples", HTMLElement).appendChild(document.createElement("button"));
  button.addEventListener("click", () => change({ example, edits: {} }));
  return { example, button };
}

/** Only the command changes, unless the request on the screen is about no command at all. */
function typeCommand(): void {
  const isShell = commandIn(fieldsIn(state).request) !== undefined;
  const base = isShell ? state : { example: SHELL, edits: {} };
  const request = withCommand(fieldsIn(base).request, command.value.replaceAll("␍", "\r"));
  // A reply was about the earlier command.
  change({ ...base, edits: { ...base.edits, request, reply: "" } });
}

async function copyLink(button: HTMLElement): Promise<void> {
  writeLink();
  try {
    await navigator.clipboard.writeText(location.href);
    retell(button, "copied");
  } catch {
    retell(button, "notCopied");
  }
  setTimeout(() => retell(button, "copyLink"), 2000);
}

const exampleButtons = EXAMPLES.filter(({ title }) => title).map(exampleButton);
const loaded = loadWithNotice(() => loadWasm());
command.addEventListener("input", typeCommand);
onAppearanceChange(change);
const share = find("#share", HTMLElement);
share.addEventListener("click", () => void copyLink(share));
// The editor example takes its appearance from the fragment, and hands the rest back.
const editorExample = find("#editor-example", HTMLAnchorElement);
editorExample.addEventListener("click", writeLink);
addEventListener("hashchange", openLink);
setUpTabs();
openLink();
