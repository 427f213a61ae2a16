// Programs written against each release, with today's packed tarball.

import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";

import { build } from "vite";

import { APPROVAL, expect, run, test, WEB } from "./support/fixtures.js";

const FOLDER = "released";

test.beforeAll(async ({ consumer }) => {
  const cwd = join(consumer, FOLDER);
  await cp(join(WEB, "../tests/released/0.1.0/npm"), cwd, { recursive: true });
  await cp(join(WEB, "../tests/released/0.2.0/npm"), join(cwd, "0.2.0"), { recursive: true });
  const options = "--strict --module nodenext --target es2022 program.ts page.ts 0.2.0/program.ts".split(" ");
  await run(process.execPath, [join(WEB, "node_modules/typescript/bin/tsc"), ...options], { cwd });
});

test("a program that uses the whole API of 0.1.0 passes in Node", async ({ consumer, serve }) => {
  const choice = { message: { content: APPROVAL }, text: APPROVAL, finish_reason: "stop" };
  const model = await serve((_, response) => response.end(JSON.stringify({ choices: [choice] })));
  const script = `import { main } from "./${FOLDER}/program.js"; console.log(await main(process.argv[1]));`;
  const printed = await run(process.execPath, ["--input-type=module", "-e", script, `${model}/v1`], { cwd: consumer });
  expect(printed).toEqual({ stdout: "passed\n", stderr: "" });
});

test("a program that uses what 0.2.0 added passes, and goes on with a conversation of it", async ({ consumer }) => {
  const saved = await readFile(join(consumer, FOLDER, "0.2.0/conversation.json"), "utf8");
  const script = `import { main } from "./${FOLDER}/0.2.0/program.js"; console.log(await main(process.argv[1]));`;
  const printed = await run(process.execPath, ["--input-type=module", "-e", script, saved], { cwd: consumer });
  expect(printed).toEqual({ stdout: "passed\n", stderr: "" });
});

test("a page that uses the panel of 0.1.0 switches a tool off", async ({ consumer, page, serveFolder }) => {
  const root = join(consumer, FOLDER);
  await build({ root, configFile: false, logLevel: "warn" });
  await page.goto(await serveFolder(join(root, "dist")));
  await expect(page).toHaveTitle("true available");
  await page.getByRole("button", { name: "look" }).click();
  await expect(page).toHaveTitle("true disabled");
});

test("the files that 0.1.0 exported are still exported", async ({ consumer }) => {
  const names = ["toolgate.wasm", "component/gate.wasm", "component/wit/gate.wit", "package.json"];
  const script = `for (const name of process.argv.slice(1)) require.resolve("toolgate/" + name); console.log("found");`;
  const printed = await run(process.execPath, ["--input-type=commonjs", "-e", script, ...names], { cwd: consumer });
  expect(printed.stdout).toBe("found\n");
});
