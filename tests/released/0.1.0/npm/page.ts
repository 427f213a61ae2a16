// A page written against the npm package 0.1.0, which uses the tools panel.

import { createGate, type Listing } from "toolgate";
import { ToolsPanel, type ToolToggle } from "toolgate/tools-panel";

const panel: ToolsPanel = document.createElement("toolgate-tools");

async function show(disabled: string[]): Promise<void> {
  const gate = await createGate({
    policy: `disabled_tools = ${JSON.stringify(disabled)}\n[tools.look]\neffect = "read"`,
  });
  panel.listing = gate.tools();
  const shown: Listing | null = panel.listing;
  document.title = `${String(panel instanceof ToolsPanel)} ${String(shown.tools[0]?.status)}`;
}

panel.addEventListener("change", (event) => {
  const { name, enabled } = (event as CustomEvent<ToolToggle>).detail;
  void show(enabled ? [] : [name]);
});
document.body.append(panel);
void show([]);
