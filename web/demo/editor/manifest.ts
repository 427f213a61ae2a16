import type { Language } from "../words.js";

const TOOLS = [
  {
    name: "note.read",
    description: { en: "Read a page.", zh: "读取一个页面。" },
    capabilityScope: ["note.read"],
    status: "available",
    annotations: { readonly: true, destructive: false, idempotent: true, requiresApproval: false },
  },
  {
    name: "note.append",
    description: { en: "Add a line to the end of a page.", zh: "在页面末尾添加一行。" },
    capabilityScope: ["note.write"],
    status: "available",
    annotations: { readonly: false, destructive: false, idempotent: false, requiresApproval: false },
  },
  {
    name: "note.clear",
    description: { en: "Erase all of a page.", zh: "清空整个页面。" },
    capabilityScope: ["note.write"],
    status: "available",
    annotations: { readonly: false, destructive: true, idempotent: true, requiresApproval: true },
  },
  {
    name: "note.publish",
    description: { en: "Publish a page on the web.", zh: "把页面发布到网上。" },
    capabilityScope: ["note.share"],
    status: "planned",
    annotations: { readonly: false, destructive: false, idempotent: true, requiresApproval: true },
  },
];

export function manifestIn(language: Language): object {
  return { tools: TOOLS.map((tool) => ({ ...tool, description: tool.description[language] })) };
}
