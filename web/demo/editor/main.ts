// An editor whose panel, guards and offer to the model share one gate, so that they cannot disagree.

import { ApprovalPrompt } from "toolgate/approval";
import { type Caller, createGate, type Decision, DeniedError, loadWasm } from "toolgate/editor";
import { ToolsPanel } from "toolgate/tools-panel";

import { appearanceIn, linkTo, onAppearanceChange, showAppearance } from "../appearance.js";
import { find } from "../dom.js";
import { loadWithNotice } from "../loading.js";
import { language, retell, say, type Word } from "../words.js";
import { manifestIn } from "./manifest.js";

const note = find("#note", HTMLTextAreaElement);
const access = find("#access", HTMLSelectElement);
const panel = find("toolgate-tools", ToolsPanel);
const approval = find("toolgate-approval", ApprovalPrompt);

/** It also holds the playground's state, for the way back. */
const link = new URLSearchParams(location.hash.slice(1));
let appearance = appearanceIn(link);
const inLanguage = () => ({ manifest: manifestIn(language()), language: language() });
showPage();
note.value = say("sampleNote");
await loadWithNotice(() => loadWasm());
const gate = await createGate({ policy: 'extends = "mnote"', ...inLanguage() });
const conversation = gate.conversation();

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

/** Each guard is made once, and follows every later change to the gate. */
function connect<Params extends object>(
  id: string,
  name: string,
  params: () => Params,
  tool: (judged: Params) => Word,
) {
  const guarded = conversation.guard(name, tool, {
    context: () => ({ caller: { ...caller(), dry_run: false, idempotency_key: newKey() } }),
    confirm: approval.confirm,
  });
  const button = find(id, HTMLButtonElement);
  button.disabled = false;
  button.onclick = async () => {
    conversation.hear(button.textContent);
    showOutcome("calling");
    try {
      showOutcome(await guarded(params()));
    } catch (error) {
      if (!(error instanceof DeniedError)) throw error;
      showOutcome(error.decision.needs_human ? "youDenied" : "didNotRun", error.decision);
    }
  };
}

function append({ text }: { text: string }): Word {
  note.value += `\n${text}`;
  return "didAppend";
}

function clear(): Word {
  note.value = "";
  return "didClear";
}

const openNote = () => ({ note: note.value.split("\n")[0] });
connect("#read", "note.read", openNote, () => "didRead");
connect("#append", "note.append", () => ({ text: say("sampleLine") }), append);
connect("#clear", "note.clear", openNote, clear);

function followCaller(): void {
  panel.follow(gate, caller());
  showOffer();
}

gate.subscribe(showOffer);
access.addEventListener("change", followCaller);
followCaller();
onAppearanceChange((changes) => {
  appearance = { ...appearance, ...changes };
  showPage();
  gate.update(inLanguage());
});
