// The command in a request's text. The rest of the text stays as the visitor wrote it, mistakes and all.

import { jsonLanguage } from "@codemirror/lang-json";

const PATH = ["tool_call", "params", "command"];

function find(request: string): { from: number; to: number; line: string } | undefined {
  let node = jsonLanguage.parser.parse(request).topNode.firstChild;
  for (const key of PATH) {
    const isNamed = ({ from }: { from: number }) => request.startsWith(`"${key}"`, from);
    node = node?.getChildren("Property").find(isNamed)?.lastChild ?? null;
  }
  if (node?.name !== "String") return undefined;
  return { from: node.from, to: node.to, line: JSON.parse(request.slice(node.from, node.to)) as string };
}

export function commandIn(request: string): string | undefined {
  return find(request)?.line;
}

export function withCommand(request: string, line: string): string {
  const found = find(request);
  return found ? request.slice(0, found.from) + JSON.stringify(line) + request.slice(found.to) : request;
}
