import { type ApprovalRequest, checkPolicy, createGate, DeniedError, type Model, PolicyError } from "toolgate";

import { APPROVAL, EXAMPLE, expect, run, test, WEB } from "./support/fixtures.js";

const policy = 'extends = "tinadec"';
const never = () => new Promise<string>(() => undefined);
const read = (params: Record<string, unknown>): ApprovalRequest => ({ tool_call: { tool_id: "read_file", params } });

test("an object and its text get the same decision, under new ids", async () => {
  const gate = await createGate({ policy, model: () => APPROVAL });
  const fromText = await gate.decide(EXAMPLE);
  const fromObject = await gate.decide(JSON.parse(EXAMPLE) as ApprovalRequest);
  expect(fromText.code).toBe("model_approved");
  expect(fromObject).toEqual({ ...fromText, decision_id: fromObject.decision_id });
  const ids = new Set<string>();
  for (let count = 0; count < 1000; count++) ids.add((await gate.decide("{}")).decision_id);
  expect([...ids].filter((id) => /^[0-9a-f]{32}$/.test(id))).toHaveLength(1000);
});

test("text reaches the core untouched", async () => {
  const gate = await createGate({ policy });
  const withParams = (params: string) => gate.decide(`{"tool_call": {"tool_id": "ls", "params": ${params}}}`);
  expect((await withParams(`{"a": 1, "a": 2}`)).reason).toContain("duplicate key");
  const [odd, even] = [await withParams(`{"n": 9007199254740993}`), await withParams(`{"n": 9007199254740992}`)];
  expect(odd.call_digest).not.toBe(even.call_digest);
});

test("what JSON would hide or change is refused", async () => {
  const gate = await createGate({ policy });
  expect((await gate.decide(read({ at: new Date(0), unset: undefined }))).decision).toBe("approve");
  const cycle: Record<string, unknown> = {};
  cycle.self = cycle;
  const hidden = [new Map([["path", "/etc"]]), new Set([1]), () => 1, NaN, 1n, cycle, { toJSON: () => 1 }];
  const requests = [...hidden.map((value) => read({ value })), undefined, null, 7, [], `{"\ud800": 1}`];
  for (const request of requests) {
    expect(await gate.decide(request as string)).toMatchObject({ code: "invalid_request", needs_human: false });
  }
});

const FAILING: Record<string, [Model | undefined, string]> = {
  absent: [undefined, "model_unavailable"],
  throwing: [() => JSON.parse("") as string, "model_unavailable"],
  rejecting: [() => Promise.reject(new Error("down")), "model_unavailable"],
  silent: [never, "model_unavailable"],
  blocking: [() => (Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600), APPROVAL), "model_unavailable"],
  "non-text": [() => JSON.parse(APPROVAL) as string, "model_invalid"],
};

for (const [name, [model, code]] of Object.entries(FAILING)) {
  test(`${name} model: a deny, and the next call works`, async () => {
    const gate = await createGate({ policy, model, timeoutMs: 500 });
    expect(await gate.decide(EXAMPLE)).toMatchObject({ decision: "deny", needs_human: true, code });
    expect((await gate.decide(EXAMPLE, { model: () => APPROVAL })).code).toBe("model_approved");
  });
}

test("an abort denies, even if the model then approves", async () => {
  const stop = new AbortController();
  const seen: boolean[] = [];
  const model: Model = (_, { signal }) => {
    stop.abort();
    seen.push(signal.aborted);
    return APPROVAL;
  };
  const gate = await createGate({ policy, model });
  expect((await gate.decide(EXAMPLE, { signal: stop.signal })).code).toBe("model_unavailable");
  expect((await gate.decide(EXAMPLE, { signal: stop.signal })).code).toBe("model_unavailable");
  expect(seen).toEqual([true]);
});

test("a trap denies, and every gate goes on, one that waits for its model too", async () => {
  const script = `
    import { createGate } from "toolgate";
    const [policy, example, approval] = process.argv.slice(1);
    const [gate, other] = [await createGate({ policy }), await createGate({ policy })];
    let answer;
    const waiting = other.decide(example, { model: () => new Promise((resolve) => (answer = resolve)) });
    const tooBigToParse = JSON.stringify({ tool_call: { tool_id: "ls", params: { a: Array(1e6).fill([]) } } });
    for (const request of [tooBigToParse, " ".repeat(2e7), { tool_call: { tool_id: "ls" } }]) {
      console.log((await gate.decide(request)).code);
    }
    answer(approval);
    console.log((await waiting).code);`;
  const flags = ["--wasm-max-mem-pages=160", "--input-type=module", "-e"];
  const { stdout } = await run(process.execPath, [...flags, script, policy, EXAMPLE, APPROVAL], { cwd: WEB });
  expect(stdout.trim().split("\n")).toEqual([
    "internal_error",
    "internal_error",
    "no_approval_needed",
    "model_approved",
  ]);
});

test("a bad policy is an error with its line", async () => {
  const bad = { policy: `version = 1\nmax_auto_risc = "low"` };
  const problems = await checkPolicy(bad);
  expect(problems).toMatchObject([{ is_error: true, source: "policy", line: 2 }]);
  const error = await createGate(bad).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(PolicyError);
  expect(error).toMatchObject({ problems, message: expect.stringMatching(/^policy:2: .*max_auto_risk/) });
});

test("a misspelt or mistyped option is an error", async () => {
  await expect(createGate({ polcy: policy } as object)).rejects.toThrow('unknown option "polcy"');
  await expect(createGate({ policy: Buffer.from(policy) } as object)).rejects.toThrow("policy must be a string");
  for (const timeoutMs of [0, NaN, Infinity]) await expect(createGate({ timeoutMs })).rejects.toThrow(RangeError);
  const gate = await createGate();
  await expect(gate.decide(EXAMPLE, { tighten: true } as object)).rejects.toThrow('unknown option "tighten"');
  await expect(gate.decide(EXAMPLE, { tightenOnly: "true" } as object)).rejects.toThrow("true or false");
});

test("the listing and the decision give one answer", async () => {
  const manifest = { tools: [{ name: "save", annotations: { readonly: false, destructive: false } }] };
  const gate = await createGate({ policy: 'extends = "mnote"', manifest });
  const caller = { permission_level: "read_only" };
  expect(gate.tools(caller).tools).toMatchObject([{ enabled: false, unavailableReason: "tool_write_forbidden" }]);
  expect((await gate.decide({ tool_call: { tool_id: "save" }, caller })).code).toBe("tool_write_forbidden");
  expect(() => gate.tools(`{"permision_level": "read_only"}`)).toThrow(/permission_level/);
  expect(() => gate.prompt("{")).toThrow(DeniedError);
});
