// An editor whose panels, guards and offer to the model share one gate, so that they cannot disagree.

import { ApprovalPrompt } from "toolgate/approval";
import { type Caller, createGate, type Decision, DeniedError, loadWasm } from "toolgate/editor";
import { NotesPanel } from "toolgate/notes-panel";
import { ToolsPanel } from "toolgate/tools-panel";

import { appearanceIn, linkTo, onAppearanceChange, showAppearance } from "../appearance.js";
import { find, findAll } from "../dom.js";
import { loadWithNotice } from "../loading.js";
import { language, retell, say, type Word } from "../words.js";
import { manifestIn } from "./manifest.js";
import { nameOf, openPage, type Page, pageNamed, textOf, translatePages, write } from "./pages.js";

interface Params {
  /** The page's name, which a note may use. */
  page: string;
  text?: string;
}

const access = find("#access", HTMLSelectElement);
const panel = find("toolgate-tools", ToolsPanel);
const approval = find("toolgate-approval", ApprovalPrompt);

/** It also holds the playground's state, for the way back. */
const link = new URLSearchParams(location.hash.slice(1));
let appearance = appearanceIn(link);
const inLanguage = () => ({ manifest: manifestIn(language()), language: language() });
showPage();
translatePages();
await loadWithNotice(() => loadWasm());
const gate = await createGate({ policy: 'extends = "mnote"', ...inLanguage() });
const conversation = gate.conversation();
/** The assistant makes one call at a time. */
let underWay: AbortController | undefined;

function showPage(): void {
  showAppearance(appearance);
  for (const [name, value] of linkTo(appearance)) link.set(name, value);
  const fragment = link.toString();
  find("#playground", HTMLAnchorElement).hash = fragment;
  history.replaceState(null, "", `#${fragment}`);
}

function caller(): Caller {
  return { permission_level: access.value, capability_scope: ["note.read", "note.write"] };
}

/** `crypto.randomUUID` is missing on a page that comes by plain HTTP. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

function showOffer(): void {
  const enabled = gate.tools(caller()).tools.filter((tool) => tool.enabled);
  find("#offered", HTMLElement).textContent = enabled.map((tool) => tool.name).join(", ") || "–";
}

function showOutcome(outcome: Word, refusal?: Decision): void {
  retell(find("#result", HTMLElement), outcome);
  // A person who has just said no needs no reason.
  const reason = refusal?.needs_human === false ? refusal.reason : "";
  const code = (text: string) => Object.assign(document.createElement("code"), { textContent: text });
  find("#refusal", HTMLElement).replaceChildren(...reason.split("`").map((part, at) => (at % 2 ? code(part) : part)));
}

function setUnderWay(call: AbortController | undefined): void {
  underWay = call;
  // Not `disabled`, since the focus returns to the button after a question.
  for (const button of findAll("#calls button")) button.ariaDisabled = String(Boolean(call));
}

/** Each guard is made once, and follows every later change to the gate. */
function connect(id: string, name: string, tool: (judged: Params) => Word, text?: Word) {
  const button = find(id, HTMLButtonElement);
  const guarded = conversation.guard(name, tool, {
    context: () => ({ caller: { ...caller(), dry_run: false, idempotency_key: newKey() } }),
    confirm: approval.confirm,
  });

  async function call(page: Page): Promise<void> {
    const stop = new AbortController();
    setUnderWay(stop);
    conversation.hear(button.textContent);
    showOutcome("calling");
    try {
      showOutcome(await guarded({ page: nameOf(page), ...(text && { text: say(text) }) }, { signal: stop.signal }));
    } catch (error) {
      if (!(error instanceof DeniedError)) throw error;
      showOutcome(error.decision.needs_human ? "youDenied" : "didNotRun", error.decision);
      // The language has changed, which withdraws the question, so it is put again.
      if (stop.signal.aborted) await call(page);
    } finally {
      setUnderWay(undefined);
    }
  }

  button.disabled = false;
  button.onclick = () => (underWay ? undefined : call(openPage()));
  // The second half of a double click must not take the focus from the question.
  button.onmousedown = () => !underWay;
}

function append({ page, text = "" }: Params): Word {
  const target = pageNamed(page);
  write(target, `${textOf(target)}\n${text}`.trimStart());
  return "didAppend";
}

function clear({ page }: Params): Word {
  write(pageNamed(page), "");
  return "didClear";
}

connect("#read", "note.read", () => "didRead");
connect("#append", "note.append", append, "sampleLine");
connect("#clear", "note.clear", clear);

function followCaller(): void {
  panel.follow(gate, caller());
  showOffer();
}

gate.subscribe(showOffer);
access.addEventListener("change", followCaller);
followCaller();
find("toolgate-notes", NotesPanel).follow(gate);
onAppearanceChange((changes) => {
  appearance = { ...appearance, ...changes };
  showPage();
  if (!changes.language) return;
  // A note may name a page, and would miss it under a new name.
  if (gate.notes.length === 0) translatePages();
  gate.update(inLanguage());
  find("#refusal", HTMLElement).replaceChildren();
  underWay?.abort();
});
