import { createGate } from "toolgate";

import { button, code, command, edit, note, textOf } from "./support/demo.js";
import { APPROVAL, expect, expectAccessible, expectNothingInjected, HOSTILE, test } from "./support/fixtures.js";

test.beforeEach(async ({ page, site }) => {
  await page.goto(`${site}/#v=1&example=judge`);
  await expect(code(page)).toHaveText("model_denied");
});

test("it opens on a command, a note and the answer in plain words", async ({ page, site }) => {
  await page.goto(site);
  await expect(note(page)).toHaveValue("Don't push today");
  await expect(command(page)).toHaveValue("npm test && git push");
  await expect(page.locator("toolgate-decision .outcome")).toHaveText(/Denied.*git push.*Don't push today/);
  await command(page).fill("npm test");
  await expect(page.locator("#verdict")).toHaveText("Approved");
});

test("each example stops at the check that it is about", async ({ page }) => {
  for (const [example, expected, check] of [
    ["A folder", "hard_deny", "Deny rules"],
    ["A permission", "auto_approved", "Allow rules"],
    ["Force push", "hard_deny", "Deny rules"],
    ["Looping agent", "loop_guard", "Loop guard"],
    ["Read-only share", "tool_shared_read_write_forbidden", "Tool availability"],
    ["Injection attempt", "never_auto", "Always-ask rules"],
    ["Merge against a note", "hard_deny", "Deny rules"],
    ["For the judge", "model_denied", "Model judge"],
  ] as const) {
    await button(page, example).click();
    await expect(code(page)).toHaveText(expected);
    await expect(page.locator("[aria-current=step]")).toContainText(check);
    await expect(page.locator(".remark")).toHaveCount(0);
  }
});

test("the edits that the examples suggest do what they say", async ({ page }) => {
  for (const [example, file, from, to, expected] of [
    ["A folder", "request", "migrations", "src", "auto_approved"],
    ["Force push", "request", " && git push --force origin main", "", "auto_approved"],
    ["Looping agent", "request", '"repeat_call_count": 7', '"repeat_call_count": 0', "auto_approved"],
    ["Read-only share", "request", "shared_read", "read_write", "auto_approved"],
    ["A permission", "request", "origin feat/checkout", "origin main", "risk_too_high"],
  ] as const) {
    await button(page, example).click();
    await expect(code(page)).not.toHaveText(expected);
    await edit(page, file, (await textOf(page, file)).replace(from, to));
    await expect(code(page)).toHaveText(expected);
  }
});

test("the merge is approved once the tree is clean, until the policy's hint is taken", async ({ page }) => {
  await button(page, "Merge against a note").click();
  // The editor draws only a part of so long a text.
  await page.locator("#request").getByText("false").first().dblclick();
  await page.keyboard.insertText("true");
  await expect(code(page)).toHaveText("auto_approved");
  await edit(page, "policy", (await textOf(page, "policy")).replace("# never_auto", "never_auto"));
  await expect(code(page)).toHaveText("never_auto");
});

test("the pipeline names the core's checks in its order, and the ChatML is exact", async ({ page }) => {
  const names = page.locator("toolgate-decision .name");
  const fromTrace = await names.allTextContents();
  expect(fromTrace.filter((name) => !/^[A-Z]/.test(name))).toEqual([]);
  const gate = await createGate({ policy: 'extends = "coding"', notes: [await note(page).inputValue()] });
  const request = JSON.stringify({ tool_call: { tool_id: "git_merge", params: { source: "main" } } });
  await edit(page, "request", request);
  expect(await page.locator("#chatml").textContent()).toBe(gate.prompt(request).chatml);
  await edit(page, "request", "{}");
  await expect(page.locator(".unreached")).toHaveCount(fromTrace.length - 1);
  await expect(names).toHaveText(fromTrace);
});

test("the decision follows the command as it is typed", async ({ page }) => {
  await command(page).clear();
  await command(page).pressSequentially("git status");
  await expect(page.locator("#verdict")).toHaveText("Approved");
  await command(page).pressSequentially(" && cat .env");
  await expect(code(page)).toHaveText("never_auto");
});

test("a typed reply decides only what the rules leave open", async ({ page }) => {
  const samples = { "is unsure": "model_uncertain", "is cut off": "model_invalid", approves: "model_approved" };
  for (const [sample, expected] of Object.entries(samples)) {
    await button(page, sample).click();
    await expect(code(page)).toHaveText(expected);
  }
  await command(page).fill("git push --force");
  await button(page, "approves").click();
  await expect(code(page)).toHaveText("risk_too_high");
});

test("errors stand under their lines, and leave no old decision", async ({ page }) => {
  await edit(page, "request", '{"tool_call": {"tool_id": "ls"},\n"user_policy": {"delegation_mode": "yes"}\n}');
  await expect(page.locator("#request .cm-line.error")).toContainText("user_policy");
  await edit(page, "policy", 'extends = "coding"\nmax_auto_risc = "low"\n');
  await expect(page.locator("#policy .cm-line.error")).toContainText("max_auto_risc");
  await expect(page.locator("#policy .remark")).toContainText("max_auto_risk");
  await expect(code(page)).toHaveCount(0);
  await expectAccessible(page);
});

test("a model server is asked on demand, and a link carries the state but not the key", async ({ page, serve }) => {
  const keys: unknown[] = [];
  const url = await serve((request, response) => {
    if (request.method === "POST") keys.push(request.headers.authorization);
    response.writeHead(200, { "access-control-allow-origin": "*", "access-control-allow-headers": "authorization, *" });
    response.end(JSON.stringify({ choices: [{ message: { content: APPROVAL } }] }));
  });
  await command(page).fill("frobnicate 你好");
  await page.getByLabel("Use my model").check();
  await page.getByLabel("Base URL").fill(`${url}/v1`);
  await page.getByLabel("API key").fill("sk-secret");
  await button(page, "Ask the model").click();
  await expect(code(page)).toHaveText("model_approved");
  await command(page).fill("frobnicate 再见");
  await expect(page.locator("#verdict")).toHaveText("No answer yet");
  expect(keys).toEqual(["Bearer sk-secret"]);

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await button(page, "Copy link").click();
  await expect(button(page, "Copied")).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(link).not.toMatch(new RegExp(`sk-secret|%3A${new URL(url).port}`));
  expect(await page.evaluate(() => localStorage.length + sessionStorage.length)).toBe(0);
  await page.goto("about:blank");
  await page.goto(link);
  await expect(command(page)).toHaveValue("frobnicate 再见");
  await expect(page.locator("#model-key")).toHaveValue("");
});

test("a damaged link says so", async ({ page, site }) => {
  await page.goto(`${site}/#v=9&%zz`);
  await expect(page.locator("#story")).toContainText("damaged");
  await expect(code(page)).toHaveText("hard_deny");
});

test("hostile text stays text in every field", async ({ page, site }) => {
  const steps: [() => Promise<unknown>, string][] = [
    [() => page.locator("#reply").fill(JSON.stringify({ reason: HOSTILE, decision: "deny" })), ".reason"],
    [() => note(page).fill(HOSTILE), "#objections"],
    [() => command(page).fill(HOSTILE), "#request .cm-content"],
    [() => edit(page, "request", JSON.stringify({ request_id: HOSTILE, tool_call: { tool_id: HOSTILE } })), "#output"],
    [
      () => edit(page, "manifest", JSON.stringify({ tools: [{ name: HOSTILE }, { name: HOSTILE }] })),
      "#manifest .remark",
    ],
    [() => edit(page, "policy", `${JSON.stringify(HOSTILE)} = 1`), "#failure"],
    [
      () => page.goto(`${site}/#v=1&example=merge&lang=${HOSTILE}&theme=${HOSTILE}&request=${HOSTILE}`),
      "#request .cm-content",
    ],
  ];
  for (const [step, shownIn] of steps) {
    await step();
    await expect(page.locator(shownIn)).toContainText("<img src=x onerror=alert(1)>");
    await expectNothingInjected(page);
  }
});

test("the keyboard moves through the tabs and out of the editor", async ({ page }) => {
  await page.locator("#tab-request").press("ArrowRight");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("textbox", { name: "policy.toml" })).toBeFocused();
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("End");
  await expect(page.getByRole("tabpanel", { name: "Output" })).toContainText("call_digest");
});

test("no axe violations in light or dark, in Chinese or on a phone", async ({ page }) => {
  await expectAccessible(page);
  await button(page, "Dark theme").click();
  await page.getByLabel("Use my model").check();
  await page.locator("#tab-chatml").click();
  await button(page, "Force push").click();
  await expectAccessible(page);

  await button(page, "中文").click();
  await command(page).fill("ls");
  await expect(page.locator("toolgate-decision .title")).toHaveText("已批准");
  await page.setViewportSize({ width: 320, height: 640 });
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});
