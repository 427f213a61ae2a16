import { readFileSync } from "node:fs";

import type { Decision, Objection, Source } from "toolgate";

export interface Case {
  name: string;
  sources: Source[];
  request: string;
  trust: "full" | "tighten-only";
  reply: string | null;
  decision: Decision;
  objections: Objection[];
  chatml: string | null;
}

export interface Answer {
  decision: Decision;
  objections: Objection[];
  chatml: string | null;
}

/** The shared cases with the native core's answers, which `cargo xtask test web` writes. */
export function readCases(): Case[] {
  const text = readFileSync(new URL("../../../target/cases.jsonl", import.meta.url), "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as Case);
}

/** It names nothing outside itself, so that a page can run it too. */
export async function throughPackage({ entry, cases }: { entry: string; cases: Case[] }): Promise<Answer[]> {
  const { createGate, DeniedError } = (await import(entry)) as typeof import("toolgate");
  const answers = [];
  for (const { sources, request, trust, reply } of cases) {
    const gate = await createGate({ sources, model: reply === null ? undefined : () => reply });
    const review = await gate.decide(request, { tightenOnly: trust === "tighten-only" });
    const { objections = [] } = review;
    const added = [
      "objections",
      "remembers",
      "is_grave",
      "is_for_inbox",
      "is_allowable",
      "language",
      "page",
      "shows_secret",
      "tests",
      "tighten_only",
    ];
    const decision = Object.fromEntries(
      Object.entries(review).filter(([key]) => !added.includes(key)),
    ) as unknown as Decision;
    try {
      answers.push({ decision, objections, chatml: gate.prompt(request).chatml });
    } catch (error) {
      if (!(error instanceof DeniedError)) throw error;
      answers.push({ decision, objections, chatml: null });
    }
  }
  return answers;
}

type Camel = Pick<Decision, "code" | "reason" | "risk"> & {
  requestId?: string;
  outcome: Decision["decision"];
  needsHuman: boolean;
  decidedBy: Decision["decided_by"];
  trace: { name: string; outcome: Decision["trace"][number]["outcome"] }[];
  decisionId: string;
  callDigest: string;
};

/** What jco makes of wit/gate.wit. */
interface Transpiled {
  instantiate: (
    compile: undefined,
    imports: object,
  ) => Promise<{
    review: { advance(policy: object, request: string, trust: string, known: string): string };
    gate: {
      Policy: {
        load(sources: Source[]): {
          decide(request: string, trust: string): Camel;
          renderPrompt(request: string): { chatml: string };
        };
      };
    };
  }>;
}

/** The same, for the component. */
export async function throughJco({ entry, cases }: { entry: string; cases: Case[] }): Promise<Answer[]> {
  const { instantiate } = (await import(entry)) as Transpiled;
  let nextReply: string | null = null;
  const complete = () => {
    if (nextReply !== null) return nextReply;
    // eslint-disable-next-line @typescript-eslint/only-throw-error -- how jco takes a WIT `err`
    throw { tag: "unavailable", val: "no model is set up" };
  };
  const { gate, review } = await instantiate(undefined, {
    "toolgate:gate/model": { complete },
    "wasi:random/random": { getRandomBytes: (count: bigint) => crypto.getRandomValues(new Uint8Array(Number(count))) },
  });
  return cases.map(({ sources, request, trust, reply }) => {
    nextReply = reply;
    const policy = gate.Policy.load(sources);
    const given = policy.decide(request, trust);
    const decision = {
      schema_version: "tinadec.approval_decision.v1",
      request_id: given.requestId ?? null,
      decision: given.outcome,
      needs_human: given.needsHuman,
      decided_by: given.decidedBy,
      code: given.code,
      reason: given.reason,
      risk: given.risk,
      trace: given.trace.map(({ name, outcome }) => ({ check: name, outcome })),
      decision_id: given.decisionId,
      call_digest: given.callDigest,
    };
    const known = { reply: reply === null ? { unavailable: "no model is set up" } : { text: reply } };
    const progress = review.advance(policy, request, trust, JSON.stringify(known));
    const { objections } = (JSON.parse(progress) as { review: Pick<Answer, "objections"> }).review;
    try {
      return { decision, objections, chatml: policy.renderPrompt(request).chatml };
    } catch (error) {
      // jco throws the value of a WIT `err` as it is.
      if (error instanceof Error) throw error;
      return { decision, objections, chatml: null };
    }
  });
}
