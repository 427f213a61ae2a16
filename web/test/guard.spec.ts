import { type Context, createGate, DeniedError, type GuardOptions, type Model } from "toolgate";

import { APPROVAL, expect, test } from "./support/fixtures.js";

interface Params {
  filepath: string;
}

const policy = `
extends = "tinadec"
scope = { root = "/app", paths = "src/" }
rule = [{ action = "deny", paths = "*.pem", reason = "No keys." }]`;

/** A tool that only the judge can approve, and the params that it ran with. */
async function guardedWrite(model: Model = () => APPROVAL, options?: GuardOptions<Params>) {
  const runs: Params[] = [];
  const gate = await createGate({ policy, model });
  return { runs, write: gate.guard("write_file", (params: Params) => runs.push(params), options) };
}

test("runs the tool after an approval, and never after a deny", async () => {
  const { runs, write } = await guardedWrite();
  expect(await write({ filepath: "src/a" })).toBe(1);
  const refusal = await write({ filepath: "src/a.pem" }).catch((error: unknown) => error);
  expect(refusal).toBeInstanceOf(DeniedError);
  expect(refusal).toMatchObject({ message: expect.stringContaining("No keys."), decision: { code: "hard_deny" } });
  await expect(write({ filepath: "../a" })).rejects.toMatchObject({ decision: { code: "out_of_scope" } });
  expect(runs).toEqual([{ filepath: "src/a" }]);
});

test("params that change while the model thinks do not reach the tool", async () => {
  const params = { filepath: "src/a" };
  const { runs, write } = await guardedWrite(() => {
    params.filepath = "/etc/passwd";
    return APPROVAL;
  });
  await write(params);
  expect(runs).toEqual([{ filepath: "src/a" }]);
});

test("a getter cannot show the gate one value and the tool another", async () => {
  const { runs, write } = await guardedWrite();
  const answers = ["src/a"];
  await write({
    get filepath() {
      return answers.pop() ?? "/etc/passwd";
    },
  });
  expect(runs).toEqual([{ filepath: "src/a" }]);
});

test("a person may overrule only a deny that needs one, and only with `true`", async () => {
  const answers: unknown[] = [false, "yes", true];
  const asked: string[] = [];
  const { runs, write } = await guardedWrite(undefined, {
    confirm: ({ code }, params) => {
      asked.push(code);
      params.filepath = "changed";
      return answers.shift() as boolean;
    },
  });
  for (const filepath of ["src/a.pem", "b", "b"]) await expect(write({ filepath })).rejects.toThrow(DeniedError);
  await write({ filepath: "b" });
  expect(asked).toEqual(["out_of_scope", "out_of_scope", "out_of_scope"]);
  expect(runs).toEqual([{ filepath: "b" }]);
});

test("the context is read anew for each call", async () => {
  const caller = { ai_can_write: true };
  const { runs, write } = await guardedWrite(undefined, { context: () => ({ caller }) });
  await write({ filepath: "src/a" });
  caller.ai_can_write = false;
  await expect(write({ filepath: "src/a" })).rejects.toMatchObject({ decision: { code: "tool_write_forbidden" } });
  expect(runs).toHaveLength(1);
});

test("a context that is no plain object stops the call", async () => {
  const caller = { ai_can_write: false };
  for (const context of [Promise.resolve({ caller }), new Map([["caller", caller]]), JSON.stringify({ caller })]) {
    const { runs, write } = await guardedWrite(undefined, { context: () => context as Context });
    await expect(write({ filepath: "src/a" })).rejects.toThrow("context must be a plain object");
    expect(runs).toEqual([]);
  }
});

test("an aborted call does not run, whoever approved it", async () => {
  const stop = new AbortController();
  const { runs, write } = await guardedWrite(undefined, { confirm: () => (stop.abort(), true) });
  await expect(write({ filepath: "b" }, { signal: stop.signal })).rejects.toMatchObject({ name: "AbortError" });
  await expect(write({ filepath: "src/a" }, { signal: stop.signal })).rejects.toThrow(DeniedError);
  expect(runs).toEqual([]);
});

test("a yes covers only the objections that were shown", async () => {
  const context: Context = {};
  const shown: string[][] = [];
  const { runs, write } = await guardedWrite(undefined, {
    context: () => context,
    confirm: ({ objections = [] }) => {
      shown.push(objections.map(({ kind }) => kind));
      context.user_policy = { never_auto: ["*"] };
      return true;
    },
  });
  await write({ filepath: "b" });
  expect(shown.map((kinds) => kinds.includes("never_auto"))).toEqual([false, true]);
  expect(runs).toEqual([{ filepath: "b" }]);
});

test("a yes does not outrank a refusal that arises meanwhile", async () => {
  const caller = { ai_can_write: true };
  const confirm = () => ((caller.ai_can_write = false), true);
  const { runs, write } = await guardedWrite(undefined, { context: () => ({ caller }), confirm });
  await expect(write({ filepath: "b" })).rejects.toMatchObject({ decision: { code: "tool_write_forbidden" } });
  expect(runs).toEqual([]);
});
