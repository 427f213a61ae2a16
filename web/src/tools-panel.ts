// <toolgate-tools>: shows a gate's listing, and the user's switches. It judges nothing.

import { element, FollowingElement, sentence } from "./dom.js";
import type { Gate } from "./gate.js";
import { STYLE } from "./tools-panel-style.js";
import type { Caller, ListedTool, Listing } from "./types.js";

/** The `detail` of the panel's `change` event: the state that the user asks for. */
export interface ToolToggle {
  name: string;
  enabled: boolean;
}

const ENGLISH = {
  list: "Tools",
  empty: "No tools are listed.",
  scope: "Needs",
  readonly: "read-only",
  writes: "writes",
  destructive: "destructive",
  idempotent: "idempotent",
  requiresApproval: "needs approval",
  status: new Map<string, string>(),
};

const CHINESE: typeof ENGLISH = {
  list: "工具",
  empty: "没有可列出的工具。",
  scope: "所需能力",
  readonly: "只读",
  writes: "写入",
  destructive: "破坏性",
  idempotent: "幂等",
  requiresApproval: "需要审批",
  status: new Map(
    Object.entries({ available: "可用", disabled: "已禁用", unavailable: "不可用", forbidden: "无权使用" }),
  ),
};

export class ToolsPanel extends FollowingElement<ToolToggle> {
  #listing: Listing | null = null;
  #gate: Gate | undefined;

  constructor() {
    super();
    this.root.adoptedStyleSheets = [STYLE];
    // A value that was set before this module loaded hides the accessor.
    if (Object.hasOwn(this, "listing")) {
      this.#listing = this.listing;
      Reflect.deleteProperty(this, "listing");
    }
  }

  get listing(): Listing | null {
    return this.#listing;
  }

  set listing(listing: Listing | null) {
    this.#listing = listing;
    this.render();
  }

  /** Shows this caller's listing from now on, and switches the gate's tools. Call it again when the caller changes. */
  follow(gate: Gate, caller: Caller = {}): void {
    this.#gate = gate;
    this.keepUpWith(gate, () => void (this.listing = gate.tools(caller)));
  }

  protected render(): void {
    const words = this.isChinese ? CHINESE : ENGLISH;
    const focused = this.root.activeElement?.getAttribute("aria-label");
    const rows = this.#listing?.tools.map((tool, at) => this.#row(tool, `reason-${at}`, words)) ?? [];
    const list = element("ul", "list", ...rows);
    list.setAttribute("aria-label", words.list);
    this.root.replaceChildren(rows.length > 0 ? list : element("p", "description", this.#listing ? words.empty : ""));
    for (const toggle of this.root.querySelectorAll("button")) {
      if (toggle.getAttribute("aria-label") === focused) toggle.focus();
    }
  }

  #row(tool: ListedTool, reasonId: string, words: typeof ENGLISH): HTMLElement {
    const status = element("span", "status", words.status.get(tool.status) ?? tool.status);
    const toggle = this.#toggle(tool);
    const marks = (["destructive", "idempotent", "requiresApproval"] as const).filter((mark) => tool.annotations[mark]);
    const tags = [tool.annotations.readonly ? ("readonly" as const) : ("writes" as const), ...marks];
    const scopes = tool.scope.flatMap((name) => [" ", element("code", "scope", name)]);
    const needs = scopes.length > 0 ? element("span", "scopes", words.scope, ...scopes) : "";
    const row = element(
      "li",
      tool.enabled ? "tool enabled" : "tool",
      element("div", "head", element("code", "name", tool.name), status, toggle),
      element("p", "description", tool.description),
      element("div", "tags", ...tags.map((tag) => element("span", `annotation ${tag}`, words[tag])), needs),
    );
    if (tool.unavailableReason) {
      const reason = element("p", "reason", element("code", "code", tool.unavailableReason), " ");
      reason.append(...sentence(tool.unavailableMessage ?? ""));
      reason.id = reasonId;
      toggle.setAttribute("aria-describedby", reasonId);
      row.append(reason);
    }
    return row;
  }

  /** The switch stands for the user's choice, so it stays on for a tool that something else keeps from use. */
  #toggle({ name, status }: ListedTool): HTMLElement {
    const isOn = status !== "disabled";
    const toggle = element("button", "toggle");
    toggle.setAttribute("type", "button");
    toggle.setAttribute("aria-label", name);
    toggle.setAttribute("aria-pressed", String(isOn));
    toggle.addEventListener("click", () => {
      this.#gate?.switchTool(name, !isOn);
      this.report({ name, enabled: !isOn });
    });
    return toggle;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "toolgate-tools": ToolsPanel;
  }
}

if (!customElements.get("toolgate-tools")) customElements.define("toolgate-tools", ToolsPanel);
