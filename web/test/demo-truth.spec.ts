// The demo shows no answer that the gate did not give for what is on the screen.

import type { RequestListener } from "node:http";

import type { Page } from "@playwright/test";

import { button, code, command, edit, note, textOf, verdict } from "./support/demo.js";
import { APPROVAL, expect, test } from "./support/fixtures.js";

/** With no status, it never answers. */
function modelServer(reply: () => [status?: number, content?: string]): RequestListener {
  return (request, response) => {
    const [status, content] = request.method === "POST" ? reply() : [204];
    if (!status) return;
    response.writeHead(status, { "access-control-allow-origin": "*", "access-control-allow-headers": "*" });
    response.end(content && JSON.stringify({ choices: [{ message: { content } }] }));
  };
}

async function askModel(page: Page, url: string): Promise<void> {
  await page.getByLabel("Use my model").check();
  await page.getByLabel("Base URL").fill(`${url}/v1`);
  await button(page, "Ask the model").click();
}

async function copiedLink(page: Page): Promise<string> {
  await button(page, "Copy link").click();
  return page.url();
}

test.beforeEach(async ({ page, site }) => {
  await page.goto(site);
  await expect(code(page)).toHaveText("hard_deny");
});

test("a link holds the reply that counts, and not one that is hidden", async ({ page, serve }) => {
  await command(page).fill("frobnicate");
  await button(page, "approves").click();
  await askModel(page, await serve(modelServer(() => [200, APPROVAL.replace("approve", "deny")])));
  await expect(code(page)).toHaveText("model_denied");
  const link = await copiedLink(page);
  await page.goto("about:blank");
  await page.goto(link);
  await expect(code(page)).toHaveText("model_denied");
});

test("a model's approval ends with any change to the call, the policy or the model", async ({ page, serve }) => {
  const url = await serve(modelServer(() => [200, APPROVAL]));
  await command(page).fill("frobnicate");
  for (const change of [
    async () => edit(page, "request", (await textOf(page, "request")).replace("/home/dev/shop", "/home/dev/blog")),
    () => edit(page, "policy", 'extends = "coding" # mine'),
    () => note(page).fill("Don't merge"),
    () => page.getByLabel("Model name").fill("another"),
    () => page.locator("#model-api").selectOption("completion"),
  ]) {
    await askModel(page, url);
    await expect(code(page)).toHaveText("model_approved");
    await change();
    await expect(verdict(page)).toHaveText("No answer yet");
  }
});

test("a model's approval in a link ends with the call that it was given for", async ({ page, serve }) => {
  await command(page).fill("frobnicate");
  await askModel(page, await serve(modelServer(() => [200, APPROVAL])));
  await expect(code(page)).toHaveText("model_approved");
  await page.getByRole("link", { name: "See it in an editor" }).click();
  await page.getByRole("link", { name: "Back to the playground" }).click();
  await expect(code(page)).toHaveText("model_approved");
  await edit(page, "request", (await textOf(page, "request")).replace("frobnicate", "obliterate"));
  await expect(verdict(page)).toHaveText("No answer yet");
});

test("a typed or sample reply stays in its box, and counts only for its own call", async ({ page }) => {
  await button(page, "For the judge").click();
  await command(page).fill("sed -i s/teh/the/ README.md");
  await expect(verdict(page)).toHaveText("No answer yet");

  await button(page, "A ban").click();
  await command(page).fill("frobnicate");
  await page.locator("#reply").fill(APPROVAL);
  for (const change of [() => command(page).fill("obliterate"), () => note(page).fill("Don't merge")]) {
    await expect(verdict(page)).toHaveText("Approved");
    await change();
    await expect(verdict(page)).toHaveText("No answer yet");
    await page.getByRole("button", { name: /Copy|Copied/ }).click();
    await page.reload();
    await expect(verdict(page)).toHaveText("No answer yet");
    await expect(page.locator("#reply")).toHaveValue(APPROVAL);
    await button(page, "Give this reply again").click();
  }
});

test("an earlier version's link opens, but its reply may have been for another call", async ({ page, site }) => {
  const request = JSON.stringify({ tool_call: { tool_id: "Bash", params: { command: "frobnicate" } } });
  const link = new URLSearchParams({ v: "2", example: "shell", request, reply: APPROVAL, end: "1" });
  await page.goto(`${site}/#${link.toString()}`);
  await expect(command(page)).toHaveValue("frobnicate");
  await expect(verdict(page)).toHaveText("No answer yet");
});

for (const width of [360, 1280]) {
  test(`at ${width} pixels, the judge's controls stay put and its advice is on the screen`, async ({ page, serve }) => {
    await page.setViewportSize({ width, height: 640 });
    await command(page).fill("frobnicate");
    const expectSteady = async (name: string, expected: string) => {
      await button(page, name).scrollIntoViewIfNeeded();
      const before = await button(page, name).boundingBox();
      await button(page, name).click();
      await expect(code(page)).toHaveText(expected);
      await expect(verdict(page)).not.toHaveText("No answer yet");
      expect(Math.abs(((await button(page, name).boundingBox())?.y ?? NaN) - (before?.y ?? NaN))).toBeLessThan(2);
    };
    await expectSteady("approves", "model_approved");
    await expectSteady("is cut off", "model_invalid");
    await page.getByLabel("Use my model").check();
    await page.getByLabel("Base URL").fill(`${await serve(modelServer(() => [401]))}/v1`);
    await expectSteady("Ask the model", "model_unavailable");
    await expect(page.locator("#answer")).toBeInViewport({ ratio: 0.99 });
  });
}

test("a server's failure gets advice that fits, and a wait can be cancelled", async ({ page, serve }) => {
  let status: number | undefined;
  const url = await serve(modelServer(() => [status]));
  await command(page).fill("frobnicate");
  for (const [given, advice] of [
    [401, "API key"],
    [429, "quota"],
    [500, "Its log"],
  ] as const) {
    status = given;
    await askModel(page, url);
    await expect(page.locator("#answer")).toContainText(advice);
    await expect(page.locator("#answer")).not.toContainText("CORS");
  }
  status = undefined;
  await askModel(page, url);
  await expect(verdict(page)).toHaveText("No answer yet");
  await button(page, "Cancel").click();
  await expect(page.locator("#answer")).toBeEmpty();
});

test("each line of a pasted command is judged", async ({ page }) => {
  await command(page).press("ControlOrMeta+a");
  await page.keyboard.insertText("echo cleaning\nrm -rf ~");
  await expect(page.locator("toolgate-decision .reason")).toContainText("rm -rf ~");
  await expect(verdict(page)).not.toHaveText("Approved");
});

test("typing a command keeps the edits to the request and the policy", async ({ page }) => {
  await edit(
    page,
    "request",
    `{"user_policy": {"never_auto": ["ls"]},  "tool_call": {"tool_id": "Bash", "params": {"command": ""}}}`,
  );
  await edit(page, "policy", 'extends = "coding" # mine');
  await command(page).fill('ls "a b"');
  await expect(code(page)).toHaveText("never_auto");
  await expect(page.locator("#request .cm-content")).toContainText(`]},  "tool_call"`);
  await expect(page.locator("#policy .cm-content")).toContainText("# mine");
});

test("undo goes back no further than the example", async ({ page }) => {
  await button(page, "Force push").click();
  const before = await textOf(page, "policy");
  await edit(page, "policy", "#");
  for (let count = 0; count < 4; count++) await page.keyboard.press("ControlOrMeta+z");
  expect(await textOf(page, "policy")).toBe(before);
  await expect(code(page)).toHaveText("hard_deny");
});

test("language and theme reach the reasons, the title and the editor example, and come back", async ({ page }) => {
  await button(page, "Dark theme").click();
  await button(page, "中文").click();
  await command(page).fill("git push");
  await expect(page).toHaveTitle("toolgate 演示");
  await expect(page.locator("toolgate-decision .reason")).toContainText("今天不要推送");
  await page.getByRole("link", { name: "编辑器示例" }).click();
  await expect(page.locator("toolgate-tools")).toContainText("读取一个页面");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await page.getByRole("link", { name: "返回演示" }).click();
  await expect(command(page)).toHaveValue("git push");
  await expect(page.locator("html[data-theme=dark]")).toHaveAttribute("lang", "zh-Hans");
});

test("a link that was cut short says so", async ({ page }) => {
  await command(page).fill("ls && cat .env");
  const link = await copiedLink(page);
  for (const cut of [1, 7, 40]) {
    await page.goto("about:blank");
    await page.goto(link.slice(0, -cut));
    await expect(page.locator("#story")).toContainText("damaged");
  }
});

for (const [path, ready] of [
  ["/", "toolgate-decision .code"],
  ["/editor/", "toolgate-tools li"],
] as const) {
  test(`${path} shows that it is loading, and tries again after a failure`, async ({ page, site }) => {
    let fail = (): unknown => undefined;
    const requested = new Promise((resolve) => {
      void page.route("**/*.wasm", (route) => resolve((fail = () => route.abort())), { times: 1 });
    });
    await page.goto("about:blank");
    await page.goto(site + path, { waitUntil: "commit" });
    await requested;
    await expect(page.locator("#loading")).toContainText("Loading");
    await fail();
    await button(page, "Try again").click();
    await expect(page.locator(ready).first()).toBeVisible();
    await expect(page.locator("#loading")).toBeHidden();
  });
}

test("a missing bracket is marked where it opens, and a phone's page stays steady", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await page.locator("#tab-policy").click();
  await page.locator("#policy .cm-content").press("ControlOrMeta+a");
  const top = () => page.locator(".files").evaluate((files) => files.getBoundingClientRect().top);
  const before = await top();
  await page.keyboard.insertText('extends = ["coding"\n\n[scope]\nbranches = ["a"]');
  await expect(page.locator("#policy .cm-line.error")).toContainText("extends");
  expect(Math.abs((await top()) - before)).toBeLessThan(2);
});
