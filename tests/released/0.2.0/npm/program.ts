// A program written against the npm package 0.2.0. It uses each export of the main entry point that is
// new since 0.1.0, and the editor's build.

import {
  anthropicModel,
  type AnthropicOptions,
  type Conversation,
  createGate,
  type Decision,
  type Model,
  type Objection,
  type Question,
} from "toolgate";
import { createGate as createEditorGate } from "toolgate/editor";

export const policy = `extends = "coding"\ntools.look.effect = "read"`;
const context = { caller: { workspace_root: "/work", home: "/home/dev" } };

function same<T>(found: T, expected: T): void {
  const [a, b] = [JSON.stringify(found), JSON.stringify(expected)];
  if (a !== b) throw new Error(`expected ${b}, found ${a}`);
}

/** Runs a line, says yes to each question, and gives the kind of each one's first objection. */
export async function questionsAbout(conversation: Conversation, command: string): Promise<string[]> {
  const kinds: string[] = [];
  const confirm = (decision: Decision, _: object, question?: Question) => {
    const objection: Objection | undefined = decision.objections?.[0];
    same([question?.toolId, question?.keepsAnswers, typeof question?.description], ["Bash", true, "string"]);
    return kinds.push(objection?.kind ?? "") > 0;
  };
  const succeeded = (result: string) => result === "done";
  same(await conversation.guard("Bash", () => "done", { context, confirm, succeeded })({ command }), "done");
  return kinds;
}

/** `saved` is the text of `conversation.json`, in which the user has said yes to reading their tickets. */
export async function main(saved: string): Promise<string> {
  const gate = await createGate({ policy, switchedOff: [], language: "en" });
  const conversation = gate.conversation(saved);
  conversation.hear("Go on.");
  same(await questionsAbout(conversation, "cat ~/tickets/closed.md"), []);
  same(await questionsAbout(gate.conversation(conversation.save()), "cat .env"), ["secret"]);
  same(await questionsAbout(gate.conversation(), "cat ~/tickets/closed.md"), ["path_out_of_scope"]);
  same([conversation.question("none"), gate.question("none")], [undefined, undefined]);

  let changes = 0;
  const unsubscribe: () => void = gate.subscribe(() => changes++);
  gate.switchTool("look", false);
  same([...gate.switchedOff], ["look"]);
  same((await gate.decide({ tool_call: { tool_id: "look" } })).code, "tool_disabled");
  gate.update({ language: "zh" });
  unsubscribe();
  gate.switchTool("look", true);
  same(changes, 2);

  const options: AnthropicOptions = { url: "http://127.0.0.1:1/v1", model: "judge", apiKey: "key" };
  const model: Model = anthropicModel(options);
  const editor = await createEditorGate({ policy: `tools.look.effect = "read"`, model });
  same((await editor.decide({ tool_call: { tool_id: "look" } })).decision, "approve");
  return "passed";
}
