// The conversations that every host plays. tests/README.md has their format.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { type Conversation, createGate, DeniedError, type Model } from "toolgate";

import { expect, test, WEB } from "./support/fixtures.js";
import { CALL_ID, twoSteps } from "./support/paused.js";

interface CallStep {
  call: [toolId: string, params: object];
  fails?: boolean;
  output?: string;
  times?: number;
  verdict?: string;
  answers?: string[];
  meanwhile?: string[];
  runs: boolean;
  code?: string;
  prompt_has?: string;
  prompt_lacks?: string;
}

interface Script {
  name: string;
  has_judge?: boolean;
  steps: (CallStep | { prompt: string } | { policy: string[] } | { conversation: "new" })[];
}

/** The tool and the person of one call. */
interface Scene {
  call: CallStep["call"];
  tool: () => string;
  ask: () => boolean;
}

/** Takes a call through its whole life. `current` gives the conversation for each step of that. */
type Host = (current: () => Conversation, scene: Scene) => Promise<unknown>;

const shared = JSON.parse(readFileSync(join(WEB, "../tests/conversations.json"), "utf8")) as {
  policy: string[];
  conversations: Script[];
};
const policyWith = (added: string[]) => ({ policy: [...shared.policy, ...added].join("\n") });
const TOOL_FAILURE = new Error("The tool has failed.");

const throughGuard: Host = (current, { call: [toolId, params], tool, ask }) =>
  current().guard(toolId, tool, { confirm: ask })(params);

const throughPause: Host = async (current, scene) => {
  const [toolId, params] = scene.call;
  const first = twoSteps(current(), toolId, scene.tool);
  if (!(await first.pauses(params))) return first.execute(params);
  expect(current().question(CALL_ID)?.needs_human).toBe(true);
  const isYes = scene.ask();
  return twoSteps(current(), toolId, scene.tool)
    .execute(params, isYes)
    .catch((error: unknown) => {
      // A paused call cannot ask twice, so the model is told to make it again.
      if (error instanceof DeniedError && error.message.includes("Make the call again")) {
        return throughPause(current, scene);
      }
      throw error;
    });
};

async function play({ name, has_judge, steps }: Script, host: Host, isSaved: boolean) {
  let judge: Model = () => "";
  const gate = await createGate({ ...policyWith([]), model: has_judge ? (...given) => judge(...given) : undefined });
  let conversation = gate.conversation();
  const current = () => (conversation = isSaved ? gate.conversation(conversation.save()) : conversation);

  async function playCall(step: CallStep, place: string) {
    const { call, answers = [], verdict, output = "" } = step;
    const changes = step.meanwhile ? [step.meanwhile] : [];
    const think = () => changes.splice(0).forEach((added) => gate.update(policyWith(added)));
    const seen = { runs: 0, questions: 0, prompts: [] as string[], code: "" };
    judge = ({ messages }) => {
      seen.prompts.push(messages.at(-1)?.content ?? "");
      think();
      return JSON.stringify({ reason: "As the case says.", decision: verdict ?? "deny" });
    };
    const ask = () => (think(), answers[seen.questions++] === "yes");
    const tool = () => {
      seen.runs += 1;
      if (step.fails) throw new Error(output, { cause: TOOL_FAILURE });
      return output;
    };
    await host(current, { call, tool, ask }).catch((error: unknown) => {
      if (error instanceof DeniedError) seen.code = error.decision.code;
      else if ((error as Error).cause !== TOOL_FAILURE) throw error;
    });

    expect({ ...seen, prompts: seen.prompts.length, isRefused: seen.code !== "" }, place).toEqual({
      runs: Number(step.runs),
      isRefused: !step.runs,
      questions: answers.length,
      prompts: Number(verdict !== undefined),
      code: step.code ?? seen.code,
    });
    if (step.prompt_has) expect(seen.prompts.join(), place).toContain(step.prompt_has);
    if (step.prompt_lacks) expect(seen.prompts.join(), place).not.toContain(step.prompt_lacks);
  }

  for (const [at, step] of steps.entries()) {
    if ("prompt" in step) current().hear(step.prompt);
    else if ("policy" in step) gate.update(policyWith(step.policy));
    else if ("conversation" in step) conversation = gate.conversation();
    else for (let time = 0; time < (step.times ?? 1); time++) await playCall(step, `${name}, step ${at}, time ${time}`);
  }
}

for (const [way, host] of Object.entries({ guard: throughGuard, "an adapter's pause": throughPause })) {
  for (const isSaved of [false, true]) {
    test(`through ${way}${isSaved ? ", saved and restored between all steps" : ""}`, async () => {
      let played = 0;
      for (const script of shared.conversations) {
        await play(script, host, isSaved);
        played += 1;
      }
      expect(played).toBe(23);
    });
  }
}
