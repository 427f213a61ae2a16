// An approver sees who asks, in which project and for what, and the pages follow what becomes of a call.

import assert from "node:assert/strict";

import { ask, hasRows, isInView, pageTest, press, sees, service, shell, signIn } from "./browser.js";
import { OPERATOR_KEY } from "./service.js";

/** @typedef {import("./browser.js").Page} Page */

const liveApprove = (/** @type {Page} */ page) => page.getByRole("button", { name: "Approve once", disabled: false });

/**
 * @param {string} project
 * @param {string} task
 */
const push = (project, task) => ({
  ...shell("git push origin main"),
  task_context: { earlier_goals: [task], goal: "yes, go ahead" },
  caller: { workspaceRoot: `/home/dev/${project}`, currentBranch: "main" },
});

pageTest(
  "on a narrow phone, the project and the task are in view before Approve is live",
  async (page, tenant) => {
    await tenant.call("POST /v1/decide", push("shop", "Fix the cart"));
    await tenant.call("POST /v1/decide", push("blog", "Fix the feed"));
    await signIn(page, tenant.key);
    await page.getByRole("button", { name: "Deny", disabled: false }).waitFor();
    for (const text of ["/home/dev/shop, on main", "Fix the cart", "yes, go ahead"]) {
      assert(await isInView(page.locator(".occasion").getByText(text)), text);
    }
    await page.locator(".record .end").scrollIntoViewIfNeeded();
    await page.evaluate(() => scrollBy(0, 200));
    const isWhole = await liveApprove(page).evaluate(
      (node) => node.scrollHeight <= node.clientHeight && node.scrollWidth <= node.clientWidth,
    );
    assert(isWhole && (await isInView(liveApprove(page))));
    const rows = await page.locator("#queue li").allInnerTexts();
    assert(rows[0]?.includes("shop") && rows[1]?.includes("blog"), rows.join());
  },
  { viewport: { width: 320, height: 640 } },
);

pageTest("a yes whose reply was lost is the person's own when they give it again", async (page, tenant) => {
  await ask(tenant, "npm publish");
  await signIn(page, tenant.key);
  await liveApprove(page).waitFor();
  // No poll may tell the page of the answer first.
  await page.route("**/v1/approvals", (route) => route.abort());
  await sees(page, "Trying again");
  await page.route("**/answer", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await liveApprove(page).click();
  await sees(page, "may not have arrived");
  await liveApprove(page).click();
  await sees(page, "You approved");
});

pageTest("nothing tells of an outage once it has ended", async (page, tenant) => {
  await ask(tenant, "npm publish", "git push origin main");
  await signIn(page, tenant.key);
  await liveApprove(page).waitFor();
  await page.context().setOffline(true);
  await sees(page, "Trying again");
  await press(page, "Deny");
  await sees(page, "may not have arrived");
  await page.context().setOffline(false);
  await sees(page, "Your answer did not arrive.");

  await page.context().setOffline(true);
  await sees(page, "Trying again");
  await press(page, "git push origin main");
  await page.locator("#problem").getByText("cannot be reached").waitFor();
  await page.context().setOffline(false);
  await liveApprove(page).waitFor();
  assert.equal(await page.getByText("cannot be reached").count(), 0);
});

pageTest("a record on show follows a yes that a new rule refuses", async (page, tenant) => {
  const [id = ""] = await ask(tenant, "npm publish");
  await tenant.call(`POST /v1/approvals/${id}/answer`, { decision: "approve" });
  await page.goto(`${service.url}/#log?record=${id}`);
  await signIn(page, tenant.key);
  await sees(page, "has not run on this yes yet");
  const text = `extends = "coding"\nrule = [{ action = "deny", commands = "npm publish", reason = "Never." }]`;
  await tenant.call("PUT /v1/policy", { sources: [{ kind: "policy", name: "policy.toml", text }] });
  assert.equal((await tenant.call(`POST /v1/decide?approval=${id}`, shell("npm publish"))).code, "hard_deny");
  await sees(page, "This yes has ended");
});

pageTest(
  "an operator follows a link into another tenant, and an approver is told whose it is",
  async (page, tenant) => {
    const other = await service.newTenant();
    const [id = ""] = await ask(other, "npm publish");
    const link = `${service.url}/#inbox?call=${id}&tenant=${other.id}`;
    await signIn(page, tenant.key);
    await sees(page, "Nothing is waiting");
    await page.goto(link);
    await sees(page, `The link is for the tenant “${other.id}”`);

    await page.goto(`${service.url}/#inbox`);
    await Promise.all([page.waitForEvent("load"), press(page, "Sign out")]);
    await signIn(page, OPERATOR_KEY);
    await sees(page, "operator · default");
    await page.goto(link);
    await liveApprove(page).waitFor();
    await sees(page, `operator · ${other.id}`);
  },
);

pageTest("the open row keeps a comment, and an answer by keyboard keeps the focus", async (page, tenant) => {
  await ask(tenant, "npm publish", "git push origin main");
  await signIn(page, tenant.key);
  await page.getByLabel("Comment").fill("Half a thought");
  await page.locator("#queue").getByRole("button", { name: "npm publish" }).click();
  await liveApprove(page).waitFor();
  assert.equal(await page.getByLabel("Comment").inputValue(), "Half a thought");
  await liveApprove(page).press("Enter");
  await sees(page, "You approved");
  await page.locator(".params").getByText("git push").waitFor();
  assert.equal(await page.evaluate(() => document.activeElement?.id), "inbox-title");
});

pageTest("the log shows and finds a project, a task, an asker and an approver", async (page, tenant) => {
  const { secret } = await tenant.call("POST /v1/keys", { role: "runtime", name: "Nightly job" });
  const { approval } = await tenant.call("POST /v1/decide", push("shop", "Fix the cart"), secret);
  await tenant.call(`POST /v1/approvals/${approval.id}/answer`, { decision: "deny" }, tenant.key);
  await tenant.call("POST /v1/decide", push("blog", "Fix the feed"));
  await signIn(page, tenant.key);
  await page.getByRole("link", { name: "Log", exact: true }).click();
  await page.getByText("More filters").click();
  for (const [label = "", text = ""] of [
    ["Project", "SHOP"],
    ["Task", "the cart"],
    ["Asked by", "nightly"],
    ["Answered by", "on call"],
  ]) {
    await hasRows(page, 2);
    await page.getByLabel(label).fill(text);
    await press(page, "Search");
    await hasRows(page, 1);
    await page.getByRole("cell", { name: "shop" }).waitFor();
    await page.getByLabel(label).fill("");
    await press(page, "Search");
  }
});

pageTest("a link's filters all count, and a command of several lines is found by a click", async (page, tenant) => {
  await ask(tenant, "npm publish\necho done", "npm publish");
  await tenant.call("POST /v1/decide", { ...shell(""), tool_call: { tool_id: "Read", params: { file_path: "a" } } });
  await page.goto(`${service.url}/#log?tool=Read`);
  await signIn(page, tenant.key);
  await hasRows(page, 1);
  assert.deepEqual(await page.locator(".totals li").allTextContents(), ["1 approved", "0 asked", "0 denied"]);
  await page.getByLabel("Tool").fill("");
  await press(page, "Search");
  await page.locator(".ranking").getByRole("button", { name: "echo done" }).click();
  await hasRows(page, 1);
  await page.getByLabel("Outcome").selectOption("asked");
  await page.waitForURL(/outcome=asked/);
  await hasRows(page, 1);
});
