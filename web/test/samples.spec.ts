// Each sample of the manual, in a folder that has the tarball installed.

import { cp, mkdir, readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

import { generateHostTypes } from "@bytecodealliance/jco-transpile";
import { setTracingDisabled } from "@openai/agents-core";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import { build } from "vite";

import { scriptedModel, VERSIONS } from "./support/ai.js";
import { withClaude } from "./support/claude.js";
import { expect, run, test, WEB } from "./support/fixtures.js";

const PAGE = `<!doctype html><html lang="en"><title>Sample</title><toolgate-tools></toolgate-tools><toolgate-notes></toolgate-notes>
<toolgate-approval></toolgate-approval><button id="erase">Erase</button><script type="module" src="./samples.js"></script>`;

async function blocksOf(page: string, language: string): Promise<string[]> {
  const text = await readFile(join(WEB, "../docs/reference", page), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, code = ""]) => code);
}

/** A new folder with a copy of the package, so that it finds these libraries, each by the name of its folder in web. */
async function withLibraries(consumer: string, name: string, libraries: Record<string, string>): Promise<string> {
  const modules = join(consumer, name, "node_modules");
  await cp(join(consumer, "node_modules/toolgate"), join(modules, "toolgate"), { recursive: true });
  for (const [library, installed] of Object.entries(libraries)) {
    await mkdir(dirname(join(modules, library)), { recursive: true });
    await symlink(join(WEB, "node_modules", installed), join(modules, library));
  }
  return dirname(modules);
}

/** The samples of a page make one program, or two if some of them need a browser. */
async function compiled(folder: string, page: string, forBrowser: boolean, ...flags: string[]) {
  const blocks = await blocksOf(page, "ts");
  const samples = blocks.filter((code) => code.includes("document.") === forBrowser).join("\n");
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "samples.ts"), samples);
  const options = [..."--strict --module nodenext --target es2022 samples.ts".split(" "), ...flags];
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

type Loop = (
  modelOrOptions: unknown,
  prompt: string,
  confirm: (question: string) => Promise<boolean>,
) => Promise<unknown>;

for (const [version, { installed, Model }] of Object.entries(VERSIONS)) {
  test(`those for agent libraries pause, ask and resume, with ai ${version}`, async ({ consumer }) => {
    const others = ["@openai/agents-core", "@anthropic-ai/claude-agent-sdk", "zod"].map((name) => [name, name]);
    const libraries = { ...(Object.fromEntries(others) as object), ai: installed };
    const folder = await withLibraries(consumer, `with-${installed}`, libraries);
    // Only the libraries' own types go unchecked.
    await compiled(folder, "libraries.md", false, "--skipLibCheck");
    const loops = (await import(pathToFileURL(join(folder, "samples.js")).href)) as Record<
      "withAiSdk" | "withOpenAiAgents" | "withClaudeAgent",
      Loop
    >;

    const questions: string[] = [];
    // The user says yes, no, yes, no and so on.
    const confirm = (question: string) => Promise.resolve(questions.push(question) % 2 === 1);
    const ids = ["p1", "p2"];

    const model = scriptedModel(
      Model,
      ids.map((id) => ["erase_page", { id }]),
    );
    await loops.withAiSdk(model, "Tidy up.", confirm);
    expect(JSON.stringify(model.doGenerateCalls.at(-1)?.prompt).match(/Erased p\d/g)).toEqual(["Erased p1"]);

    setTracingDisabled(true);
    const calls = ids.map((id) => [functionCall("erase_page", { id }, { callId: id })]);
    const scripted = new ScriptedModel([...calls, [assistantMessage("Done.")]]);
    expect(await loops.withOpenAiAgents(scripted, "Tidy up.", confirm)).toBe("Done.");
    expect(JSON.stringify(scripted.lastCall?.request.input).match(/Erased/g)).toEqual(["Erased"]);

    const tallied = await withClaude(["tally list", "tally purge"], async (options) => {
      expect(await loops.withClaudeAgent(options, "Count them.", confirm)).toBe("Done.");
    });
    expect(tallied).toEqual(["list"]);
    const subjects = questions.map((question) => /`(erase_page|tally \w+)`/.exec(question)?.[1]);
    expect(subjects).toEqual([...Array<string>(4).fill("erase_page"), "tally list", "tally purge"]);
  });
}

test("the host of the component runs its conversation", async ({ consumer }) => {
  const jco = "@bytecodealliance/jco-transpile";
  const folder = await withLibraries(consumer, "component-host", { [jco]: jco, "@types/node": "@types/node" });
  await writeFile(join(folder, "transpile.js"), (await blocksOf("component.md", "js")).join("\n"));
  await run(process.execPath, ["transpile.js"], { cwd: folder });
  const flags = "--lib esnext,dom --types node --skipLibCheck".split(" ");
  await expectPrinted(folder, await compiled(folder, "component.md", false, ...flags));
});

test("jco makes types of each WIT package, and the schemas that they name are beside them", async ({ consumer }) => {
  for (const root of [join(WEB, ".."), join(consumer, "node_modules/toolgate/component")]) {
    const schemas = await readdir(join(root, "schemas"));
    for (const [folder, name] of Object.entries({ wit: "gate", "wit/review": "review", "wit/session": "session" })) {
      // `jco types` calls this.
      const files = await generateHostTypes(join(root, folder), {});
      expect(Object.keys(files)).toContain(`interfaces/toolgate-${name}-${name}.d.ts`);
      const wit = await readFile(join(root, folder, `${name}.wit`), "utf8");
      expect(schemas).toEqual(expect.arrayContaining(wit.match(/(?<=schemas\/)[\w.]+\.json/g) ?? ["none is named"]));
    }
  }
});
