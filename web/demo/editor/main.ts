// An editor whose tools panel and tool calls share one gate, so that they cannot disagree.

import { type Caller, createGate, DeniedError } from "toolgate";
import { ToolsPanel, type ToolToggle } from "toolgate/tools-panel";

import { DecisionView } from "../../../host/assets/decision-view.js";
import { find } from "../dom.js";
import manifest from "./manifest.json?raw";

const note = find("#note", HTMLTextAreaElement);
const access = find("#access", HTMLSelectElement);
const result = find("#result", HTMLElement);
const panel = find("toolgate-tools", ToolsPanel);
const view = find("toolgate-decision", DecisionView);

const disabled = new Set<string>();
let gate = await loadGate();

function loadGate() {
  // JSON is YAML too.
  const profile = JSON.stringify({ mnote: { tools: { disabled: [...disabled] } } });
  return createGate({ policy: 'extends = "mnote"', manifest, profile });
}

function caller(): Caller {
  return { permission_level: access.value, capability_scope: ["note.read", "note.write"] };
}

function showTools(): void {
  panel.listing = gate.tools(caller());
}

async function toggle({ name, enabled }: ToolToggle): Promise<void> {
  if (enabled) disabled.delete(name);
  else disabled.add(name);
  gate = await loadGate();
  showTools();
}

async function call<Params extends object>(name: string, tool: (params: Params) => string, params: Params) {
  const guarded = gate.guard<Params, string>(
    name,
    (judged, { decision }) => {
      view.decision = decision;
      return tool(judged);
    },
    {
      context: { caller: { ...caller(), dry_run: false, idempotency_key: crypto.randomUUID() } },
      confirm: (decision) => confirm(`${decision.reason}\n\nRun ${name} anyway?`),
    },
  );
  try {
    result.textContent = await guarded(params);
  } catch (error) {
    if (!(error instanceof DeniedError)) throw error;
    view.decision = error.decision;
    result.textContent = `${name} did not run.`;
  }
}

function read(): string {
  return `Read ${note.value.length} characters.`;
}

function append({ text }: { text: string }): string {
  note.value += `\n${text}`;
  return "Added a line.";
}

function clear(): string {
  note.value = "";
  return "Erased the note.";
}

find("#read", HTMLElement).onclick = () => call("note.read", read, {});
find("#append", HTMLElement).onclick = () => call("note.append", append, { text: "- Book the venue" });
find("#clear", HTMLElement).onclick = () => call("note.clear", clear, {});
panel.addEventListener("change", (event) => void toggle((event as CustomEvent<ToolToggle>).detail));
access.addEventListener("change", showTools);
showTools();
