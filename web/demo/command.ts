// The command and the branch in a request's text. The rest of the text stays as the visitor wrote it, mistakes and all.

import { jsonLanguage } from "@codemirror/lang-json";

const COMMAND = ["tool_call", "params", "command"];
const BRANCH = ["caller", "current_branch"];
const REPEATS = ["session_evidence", "loop_guard", "repeat_call_count"];

function find(request: string, path: string[]): { from: number; to: number; json: string } | undefined {
  let node = jsonLanguage.parser.parse(request).topNode.firstChild;
  for (const key of path) {
    const isNamed = ({ from }: { from: number }) => request.startsWith(`"${key}"`, from);
    node = node?.getChildren("Property").find(isNamed)?.lastChild ?? null;
  }
  if (node?.name !== "String" && node?.name !== "Number") return undefined;
  return { from: node.from, to: node.to, json: request.slice(node.from, node.to) };
}

function withValue(request: string, path: string[], value: unknown): string {
  const found = find(request, path);
  return found ? request.slice(0, found.from) + JSON.stringify(value) + request.slice(found.to) : request;
}

function textAt(request: string, path: string[]): string | undefined {
  const value: unknown = JSON.parse(find(request, path)?.json ?? "null");
  return typeof value === "string" ? value : undefined;
}

export const commandIn = (request: string): string | undefined => textAt(request, COMMAND);
export const branchIn = (request: string): string | undefined => textAt(request, BRANCH);

/** The example's count of repeats was about the example's command. */
export function withCommand(request: string, line: string, exampleRequest: string): string {
  const isExampleCount = find(request, REPEATS)?.json === find(exampleRequest, REPEATS)?.json;
  return withValue(isExampleCount ? withValue(request, REPEATS, 0) : request, COMMAND, line);
}
