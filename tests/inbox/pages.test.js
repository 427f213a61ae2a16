// Signing in, the inbox and the log as they are used every day, in Chromium, against the real service.

import assert from "node:assert/strict";

import { assertAccessible, hasRows, pageTest, press, sees, shell, signIn } from "./browser.js";
import { OPERATOR_KEY } from "./service.js";

/** @typedef {import("./browser.js").Page} Page */
/** @typedef {import("./browser.js").Tenant} Tenant */

pageTest("only a key that may answer gets in, and signing out forgets it", async (page, tenant) => {
  await signIn(page, "wrong");
  await sees(page, "The key is unknown or revoked.");
  await signIn(page, (await tenant.call("POST /v1/keys", { role: "agent" })).secret);
  await sees(page, "The key's role is agent");
  await tenant.call("POST /v1/decide", shell("git push origin fix"));
  await page.getByLabel("Tenant").fill(tenant.id);
  await signIn(page, OPERATOR_KEY);
  await sees(page, "git push origin fix");
  await page.reload();
  await press(page, "Sign out");
  await page.getByLabel("Key").waitFor();
  assert.equal(await page.evaluate(() => sessionStorage.length + localStorage.length), 0);
});

pageTest("a call shows up by itself, and the caller gets each answer", async (page, tenant) => {
  await signIn(page, tenant.key);
  await sees(page, "Nothing is waiting");
  const pushing = tenant.call("POST /v1/decide?wait=170", shell("git push origin fix"));
  for (const text of ["git push origin fix", "Release the fix", "Why it needs a person"]) {
    await sees(page, text);
  }
  assert.equal(await page.title(), "(1) toolgate");
  await press(page, "Approve once");
  assert.equal((await pushing).code, "human_approved");
  await sees(page, "Nothing is waiting");

  const publishing = tenant.call("POST /v1/decide?wait=170", shell("npm publish"));
  await page.getByLabel("Comment").fill("Not before Monday.");
  await press(page, "Deny");
  const { decision, reason } = await publishing;
  assert.deepEqual([decision, reason.endsWith("Not before Monday.")], ["deny", true]);
});

pageTest("a call that is answered elsewhere is not replaced under the reader", async (page, tenant) => {
  const first = await tenant.call("POST /v1/decide", shell("git push origin fix"));
  await tenant.call("POST /v1/decide", shell("npm publish"));
  await signIn(page, tenant.key);
  await sees(page, "Approve once");
  await tenant.call(`POST /v1/approvals/${first.approval.id}/answer`, { decision: "deny" });
  await sees(page, "Denied by TOOLGATE_API_KEY");
  assert.equal(await page.getByRole("button", { name: "Approve once" }).count(), 0);
  await press(page, "npm publish");
  await sees(page, "Approve once");
});

pageTest("an answer that comes second is reported as such", async (page, tenant) => {
  const { approval } = await tenant.call("POST /v1/decide", shell("npm publish"));
  await page.route("**/answer", async (route) => {
    await tenant.call(`POST /v1/approvals/${approval.id}/answer`, { decision: "deny" });
    await route.continue();
  });
  await signIn(page, tenant.key);
  await press(page, "Approve once");
  await sees(page, "Your answer did not count");
});

pageTest("an agent's text stays text, whole and exact", async (page, tenant) => {
  const markup = "<img src=x onerror=alert(1)>";
  const params = { [markup]: `${markup}\u202Etxt.exe`, password: "hunter2", id: 0 };
  const request = JSON.stringify({ tool_call: { tool_id: markup, params } });
  await tenant.call("POST /v1/decide", request.replace('"id":0', '"id":12345678901234567891'));
  await signIn(page, tenant.key);
  await sees(page, "Secrets or long text are hidden");
  const shown = await page.locator(".params dd").allTextContents();
  assert.deepEqual(shown, [`${markup}\\u{202e}txt.exe`, "[masked]", "12345678901234567891"]);
  await page.getByRole("link", { name: "Log" }).click();
  await page.getByRole("table").getByText(markup).first().waitFor();
  assert.equal(await page.locator("main img").count(), 0);
});

pageTest("a question shows every objection, and spells out what is invisible", async (page, tenant) => {
  const line = "cat .env && git push origin fix && echo '\u200B\u200F\u061C\u{E0041}\u3164'";
  const { objections } = await tenant.call("POST /v1/decide", shell(line));
  await signIn(page, tenant.key);
  await sees(page, String.raw`\u{200b}\u{200f}\u{61c}\u{e0041}\u{3164}`);
  const reason = await page.locator(".objections").innerText();
  assert(objections.length > 1, JSON.stringify(objections));
  for (const { message } of objections) assert(reason.includes(message.replaceAll("`", "")), reason);
});

pageTest("the page says when the service is away, and recovers", async (page, tenant) => {
  await signIn(page, tenant.key);
  await sees(page, "Nothing is waiting");
  await page.context().setOffline(true);
  await sees(page, "The service cannot be reached.");
  await page.context().setOffline(false);
  await page.getByRole("alert").waitFor({ state: "hidden" });
});

pageTest("the log is charted, searched and paged", async (page, tenant) => {
  const lines = ["mkfs /dev/example", "npm publish", "npm publish", ...Array.from({ length: 100 }, () => "ls")];
  for (const [turn, line] of lines.entries()) {
    await tenant.call("POST /v1/decide", { ...shell(line), task_context: { goal: `Step ${turn}` } });
  }
  await signIn(page, tenant.key);
  await page.getByRole("link", { name: "Log" }).click();
  await hasRows(page, 100);
  assert.deepEqual(await page.locator(".totals li").allTextContents(), ["100 approved", "2 asked", "1 denied"]);
  await press(page, "Show older");
  await hasRows(page, 103);

  await page.locator(".ranking").getByRole("button", { name: "Bash npm publish 2" }).click();
  await hasRows(page, 2);
  await page.getByRole("searchbox").fill("");
  await page.getByLabel("Outcome").selectOption("denied");
  await hasRows(page, 1);
  await page.getByRole("link", { name: "mkfs" }).click();
  await page.getByRole("dialog").getByText("Never.").first().waitFor();
  await press(page, "Close");
  await page.getByRole("searchbox").fill("no such call");
  await press(page, "Search");
  await sees(page, "No decision matches.");
});

for (const options of /** @type {const} */ ([
  { colorScheme: "light", viewport: { width: 1280, height: 800 } },
  { colorScheme: "dark", viewport: { width: 375, height: 700 } },
])) {
  const everyView = async (/** @type {Page} */ page, /** @type {Tenant} */ tenant) => {
    for (const line of ["ls", "mkfs /dev/example", `git push origin ${"long".repeat(40)}`]) {
      await tenant.call("POST /v1/decide", shell(line));
    }
    await assertAccessible(page);
    await signIn(page, tenant.key);
    await page.getByRole("button", { name: "Deny", disabled: false }).waitFor();
    await assertAccessible(page);
    await page.getByRole("link", { name: "Log" }).click();
    await sees(page, "mkfs");
    await assertAccessible(page);
    await page.getByRole("link", { name: "mkfs" }).click();
    await sees(page, "Never.");
    await assertAccessible(page);
  };
  pageTest(`every view is accessible: ${options.colorScheme}, ${options.viewport.width} px`, everyView, options);
}
