// The packed tarball, as its users get it.

import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";

import { build, createServer } from "vite";

import { EXAMPLE, expect, run, test, WEB } from "./support/fixtures.js";

const DECIDED = "page: model_denied, worker: model_denied, panel: defined";

test.beforeAll(async ({ consumer }) => {
  // The shipped types must hold up alone: no library is skipped, and Node's types are absent.
  const options = "--strict --module nodenext --target es2022 page.ts worker.ts".split(" ");
  await run(process.execPath, [join(WEB, "node_modules/typescript/bin/tsc"), ...options], { cwd: consumer });
});

test("decides the example in Node", async ({ consumer }) => {
  const script = `import { decide } from "./decide.js"; console.log((await decide(process.argv[1])).code);`;
  const printed = await run(process.execPath, ["--input-type=module", "-e", script, EXAMPLE], { cwd: consumer });
  expect(printed).toEqual({ stdout: "model_denied\n", stderr: "" });
});

test("decides it in a Vite build, in the page and in a worker", async ({ consumer, page, serveFolder }) => {
  await build({ root: consumer, configFile: false, logLevel: "warn" });
  await copyFile(join(consumer, "request.json"), join(consumer, "dist/request.json"));
  await page.goto(await serveFolder(join(consumer, "dist")));
  await expect(page.locator("body")).toHaveText(DECIDED);
});

test("decides it under Vite's dev server", async ({ consumer, page }) => {
  const vite = await createServer({ root: consumer, configFile: false, server: { host: "127.0.0.1", port: 0 } });
  try {
    await vite.listen();
    await page.goto(vite.resolvedUrls?.local[0] ?? "");
    await expect(page.locator("body")).toHaveText(DECIDED);
  } finally {
    await vite.close();
  }
});

test("loads WebAssembly from where it is told, after a failed try", async ({ consumer, page, serveFolder }) => {
  await page.goto(`${await serveFolder(consumer)}/blank.html`);
  const outcomes = await page.evaluate(async (root) => {
    const { createGate, loadWasm } = (await import(`${root}/dist/index.js`)) as typeof import("toolgate");
    const first = await loadWasm("/missing.wasm").catch(() => "failed");
    await loadWasm(await WebAssembly.compileStreaming(fetch(`${root}/generated/toolgate_bg.wasm`)));
    return [first, (await (await createGate()).decide("{}")).code];
  }, "/node_modules/toolgate");
  expect(outcomes).toEqual(["failed", "invalid_request"]);
});

test("ships the WIT, the licences and a README", async ({ consumer }) => {
  const shipped = {
    "component/wit/gate.wit": "wit/gate.wit",
    "component/wit/session/session.wit": "wit/session/session.wit",
    "component/wit/deps/random/random.wit": "wit/deps/random/random.wit",
    "LICENSE-MIT": "LICENSE-MIT",
    "LICENSE-APACHE": "LICENSE-APACHE",
    "README.md": "docs/reference/web.md",
  };
  for (const [name, source] of Object.entries(shipped)) {
    const text = await readFile(join(consumer, "node_modules/toolgate", name), "utf8");
    expect(text, name).toBe(await readFile(join(WEB, "..", source), "utf8"));
  }
});
