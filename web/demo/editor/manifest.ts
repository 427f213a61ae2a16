import type { Language } from "../words.js";

const TOOLS = [
  {
    name: "note.read",
    description: { en: "Read the open note.", zh: "读取当前笔记。" },
    capabilityScope: ["note.read"],
    status: "available",
    annotations: { readonly: true, destructive: false, idempotent: true, requiresApproval: false },
  },
  {
    name: "note.append",
    description: { en: "Add a line to the end of the note.", zh: "在笔记末尾添加一行。" },
    capabilityScope: ["note.write"],
    status: "available",
    annotations: { readonly: false, destructive: false, idempotent: false, requiresApproval: false },
  },
  {
    name: "note.clear",
    description: { en: "Erase all of the note.", zh: "清空整篇笔记。" },
    capabilityScope: ["note.write"],
    status: "available",
    annotations: { readonly: false, destructive: true, idempotent: true, requiresApproval: true },
  },
  {
    name: "note.publish",
    description: { en: "Publish the note on the web.", zh: "把笔记发布到网上。" },
    capabilityScope: ["note.share"],
    status: "planned",
    annotations: { readonly: false, destructive: false, idempotent: true, requiresApproval: true },
  },
];

export function manifestIn(language: Language): object {
  return { tools: TOOLS.map((tool) => ({ ...tool, description: tool.description[language] })) };
}
