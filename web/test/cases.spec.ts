// One behaviour: each binding in the packed tarball gives the native core's bytes.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { transpile } from "@bytecodealliance/jco-transpile";

import { type Answer, readCases, throughJco, throughPackage } from "./support/cases.js";
import { expect, test } from "./support/fixtures.js";

const PACKAGE = "/node_modules/toolgate";
const cases = readCases();

function expectNativeBytes(answers: Answer[], natives = cases): void {
  const bytes = ({ decision, objections, chatml }: Answer) => {
    const decision_id = decision.decision_id.replace(/[0-9a-f]/g, "0");
    return JSON.stringify([
      { ...decision, decision_id },
      objections.map((one) => [one.kind, one.subject, one.message]),
      chatml,
    ]);
  };
  expect(answers).toHaveLength(natives.length);
  const given = answers.map(bytes);
  natives.forEach((native, at) => expect.soft(given[at], native.name).toBe(bytes(native)));
}

test("Node", async ({ consumer }) => {
  const entry = pathToFileURL(join(consumer, PACKAGE, "dist/node.js")).href;
  expectNativeBytes(await throughPackage({ entry, cases }));
});

test("the editor's build denies each call that runs a command, and decides the rest alike", async ({ consumer }) => {
  const entry = pathToFileURL(join(consumer, PACKAGE, "dist/editor-node.js")).href;
  const answers = await throughPackage({ entry, cases });
  const isCovered = answers.map(({ decision }) => !decision.reason.includes("this build of toolgate reads none"));
  const covered = <T>(all: T[]) => all.filter((_, at) => isCovered[at]);
  expectNativeBytes(covered(answers), covered(cases));
  expect(covered(cases).length).toBeGreaterThan(300);
  for (const [at, { decision }] of answers.entries()) {
    if (cases[at]?.request.includes('"tool_id":"Bash"') || !isCovered[at]) {
      expect.soft(decision, cases[at]?.name).toMatchObject({ code: "invalid_request", needs_human: false });
    }
  }
});

test("Chromium, with no bundler", async ({ consumer, page, serveFolder }) => {
  await page.goto(`${await serveFolder(consumer)}/blank.html`);
  expectNativeBytes(await page.evaluate(throughPackage, { entry: `${PACKAGE}/dist/index.js`, cases }));
});

test("the component in Chromium, through jco", async ({ consumer, page, serveFolder }) => {
  const component = join(consumer, PACKAGE, "component/gate.wasm");
  const { files } = await transpile(component, { instantiation: "async", emitTypescriptDeclarations: false });
  await mkdir(join(consumer, "jco"), { recursive: true });
  for (const [name, content] of Object.entries(files)) await writeFile(join(consumer, "jco", name), content);
  await page.goto(`${await serveFolder(consumer)}/blank.html`);
  expectNativeBytes(await page.evaluate(throughJco, { entry: "/jco/gate.js", cases }));
});
