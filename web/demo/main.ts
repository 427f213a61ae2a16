import { loadWasm } from "toolgate";

import { type Appearance, appearanceIn, onAppearanceChange, showAppearance } from "./appearance.js";
import { CodeEditor } from "./code-editor.js";
import { commandIn } from "./command.js";
import { find } from "./dom.js";
import { evaluate } from "./evaluate.js";
import { type Example, EXAMPLES, type Fields, FIRST, SHELL } from "./examples.js";
import { Judge } from "./judge.js";
import { draftIn, fragmentOf } from "./link.js";
import { loadWithNotice } from "./loading.js";
import { showResult } from "./result.js";
import { type Draft, edited, fieldsIn, isChanged, isReplyStale, untouched, withTyped } from "./state.js";
import { steadily } from "./steady.js";
import { setUpTabs } from "./tabs.js";
import { language, retell, say } from "./words.js";

/** Browsers limit how often a page may change its address. */
const LINK_DELAY_MS = 250;

const note = find("#note", HTMLTextAreaElement);
const command = find("#command", HTMLTextAreaElement);
const reset = find("#reset", HTMLElement);
const judge = new Judge((reply) => edit(reply === undefined ? {} : { reply }));
const editors = (["request", "policy", "manifest"] as const).map((field) => {
  const host = find(`#${field}`, HTMLElement);
  const [file, syntax] = field === "policy" ? (["policy.toml", "toml"] as const) : ([`${field}.json`, "json"] as const);
  return { field, editor: new CodeEditor(host, file, syntax, (text) => edit({ [field]: text })) };
});

let draft = untouched(FIRST);
let appearance: Appearance = {};
/** What the visitor has made of each example. */
const drafts = new Map<Example, Draft>();
/** What the last reset took away, until the next change. */
let beforeReset: Draft | undefined;
let isLinkBad = false;
let latestRun = 0;
let linkTimer: number | undefined;

function edit(changes: Partial<Fields>): void {
  change(edited(draft, changes));
}

function change(next: Draft, undone?: Draft): void {
  // The browser's Back button returns to a draft that is left or reset.
  if (next.example !== draft.example || undone) {
    writeLink();
    history.pushState(null, "");
  }
  [draft, beforeReset, isLinkBad] = [next, undone, false];
  saveLink();
  show();
}

/** A link must give the answer that is on the screen, so it holds the reply that counts now. */
function writeLink(): void {
  clearTimeout(linkTimer);
  history.replaceState(null, "", fragmentOf(judge.withReplyThatCounts(draft), appearance));
  editorExample.hash = location.hash;
}

function saveLink(): void {
  clearTimeout(linkTimer);
  linkTimer = window.setTimeout(writeLink, LINK_DELAY_MS);
}

function openLink(): void {
  clearTimeout(linkTimer);
  const link = new URLSearchParams(location.hash.slice(1));
  const linked = draftIn(link);
  [draft, appearance, beforeReset, isLinkBad] = [linked ?? untouched(FIRST), appearanceIn(link), undefined, !linked];
  editorExample.hash = linked ? location.hash : "";
  showAppearance(appearance);
  show();
}

function show(): void {
  drafts.set(draft.example, draft);
  const fields = fieldsIn(draft);
  steadily(() => {
    showExamples();
    showText(note, fields.note);
    // A text area reads a carriage return as a new line, and a shell does not.
    showText(command, (commandIn(fields.request) ?? "").replaceAll("\r", "␍"));
    command.placeholder = say(commandIn(fields.request) === undefined ? "otherToolHint" : "commandHint");
    for (const { field, editor } of editors) editor.setText(fields[field]);
    judge.setReply(fields.reply, isReplyStale(draft));
  });
  void decide(fields);
}

function showText(field: HTMLTextAreaElement, text: string): void {
  if (field.value !== text) field.value = text;
  field.rows = text.split("\n").length;
}

function showExamples(): void {
  for (const { example, button } of exampleButtons) {
    button.textContent = example.title[language()];
    button.setAttribute("aria-pressed", String(example === draft.example));
    button.hidden = example === SHELL && !drafts.has(SHELL);
  }
  const story = find("#story", HTMLElement);
  const told = (isChanged(draft) ? SHELL : draft.example).story[language()];
  story.textContent = isLinkBad ? say("badLink") : told;
  story.classList.toggle("warning", isLinkBad);
  reset.hidden = !isChanged(draft) && !beforeReset;
  retell(reset, beforeReset ? "undoReset" : "reset");
}

async function decide(fields: Fields): Promise<void> {
  const run = ++latestRun;
  await loaded;
  if (run !== latestRun) return;
  const evaluation = await evaluate(fields, language(), () => judge.answer(fields));
  if (run !== latestRun) return;
  steadily(() => {
    judge.show(fields, evaluation.open);
    showResult(evaluation, judge.isAwaited());
    for (const { field, editor } of editors) {
      const remarks = evaluation.problems.filter(({ source }) => source === field);
      editor.setRemarks(remarks);
      const hasErrors = remarks.some((remark) => remark.is_error);
      find(`#tab-${field}`, HTMLElement).classList.toggle("has-errors", hasErrors);
    }
  });
}

function exampleButton(example: Example) {
  const button = find("#examples", HTMLElement).appendChild(document.createElement("button"));
  button.addEventListener("click", () => change(drafts.get(example) ?? untouched(example)));
  return { example, button };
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

const exampleButtons = EXAMPLES.map(exampleButton);
const loaded = loadWithNotice(() => loadWasm());
note.addEventListener("input", () => edit({ note: note.value }));
command.addEventListener("input", () => change(withTyped(draft, command.value.replaceAll("␍", "\r"))));
reset.addEventListener("click", () => (beforeReset ? change(beforeReset) : change(untouched(draft.example), draft)));
onAppearanceChange((changes) => {
  appearance = { ...appearance, ...changes };
  showAppearance(appearance);
  saveLink();
  show();
});
const share = find("#share", HTMLElement);
share.addEventListener("click", () => void copyLink(share));
// The editor example takes its appearance from the fragment, and hands the rest back.
const editorExample = find("#editor-example", HTMLAnchorElement);
editorExample.addEventListener("click", writeLink);
addEventListener("hashchange", openLink);
setUpTabs();
openLink();
