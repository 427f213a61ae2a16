// Each sample of the manual, in a folder that has the tarball installed.

import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

import { build } from "vite";

import { expect, run, test, WEB } from "./support/fixtures.js";

const PAGE = `<!doctype html><html lang="en"><title>Sample</title><toolgate-tools></toolgate-tools><toolgate-notes></toolgate-notes>
<toolgate-approval></toolgate-approval><button id="erase">Erase</button><script type="module" src="./samples.js"></script>`;

/** The samples of a page make one program, or two if some of them need a browser. */
async function compiled(folder: string, page: string, forBrowser: boolean, libraries: Record<string, string> = {}) {
  const text = await readFile(join(WEB, "../docs", page), "utf8");
  const blocks = [...text.matchAll(/^```(?:ts|js)\n(.*?)^```/gms)].map(([, code = ""]) => code);
  const samples = blocks.filter((code) => code.includes("document.") === forBrowser).join("\n");
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "samples.ts"), samples);
  for (const [name, installed] of Object.entries(libraries)) {
    await mkdir(dirname(join(folder, "node_modules", name)), { recursive: true });
    await symlink(join(WEB, "node_modules", installed), join(folder, "node_modules", name));
  }
  const options = "--strict --module nodenext --target es2022 samples.ts".split(" ");
  // Only the libraries' own types go unchecked.
  if (Object.keys(libraries).length > 0) options.push("--skipLibCheck");
  const checked = run(process.execPath, [join(WEB, "node_modules/typescript/bin/tsc"), ...options], { cwd: folder });
  expect(await checked.catch((failure: unknown) => failure)).toMatchObject({ stdout: "" });
  return [...samples.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, printed]) => printed);
}

async function expectPrinted(folder: string, printed: unknown[]): Promise<void> {
  const { stdout } = await run(process.execPath, ["samples.js"], { cwd: folder, env: { NO_COLOR: "1" } });
  expect(stdout.trim().split("\n")).toEqual(printed);
}

test("those for any place print what they say", async ({ consumer }) => {
  const folder = join(consumer, "samples");
  await expectPrinted(folder, await compiled(folder, "web.md", false));
});

test("the one for a page switches a tool, asks a person and keeps a note", async ({ consumer, page, serveFolder }) => {
  const root = join(consumer, "page-samples");
  await compiled(root, "web.md", true);
  await writeFile(join(root, "index.html"), PAGE);
  await build({ root, configFile: false, logLevel: "warn" });
  await page.goto(await serveFolder(join(root, "dist")));
  const [toggle, erase] = [page.getByRole("button", { name: "note.clear" }), page.locator("#erase")];
  await toggle.click();
  await erase.click();
  await expect(page).toHaveTitle(/disabled/);
  await page.reload();
  await expect(toggle).toHaveAttribute("aria-pressed", "false");
  await toggle.click();
  await erase.click();
  await page.getByRole("button", { name: "Allow" }).click();
  await expect(page).toHaveTitle("Erased.");
  await page.getByRole("textbox").fill("Don't delete anything");
  await page.keyboard.press("Enter");
  await page.reload();
  await expect(page.locator("toolgate-notes li")).toHaveCount(1);
  await erase.click();
  await expect(page).toHaveTitle(/Don't delete anything/);
});

for (const ai of ["ai", "ai7"]) {
  test(`those for agent libraries are typed and load, with ${ai}`, async ({ consumer }) => {
    const libraries = ["@openai/agents-core", "@anthropic-ai/claude-agent-sdk", "zod"].map((name) => [name, name]);
    // A copy of the package, so that it finds this version of the libraries.
    const folder = join(consumer, `with-${ai}`);
    await mkdir(join(folder, "node_modules"), { recursive: true });
    await run("cp", ["-r", join(consumer, "node_modules/toolgate"), join(folder, "node_modules")]);
    const installed = { ...(Object.fromEntries(libraries) as object), ai };
    await expectPrinted(folder, await compiled(folder, "libraries.md", false, installed));
  });
}
