// An approver always knows what became of the call in front of them, and answers none unread.

import assert from "node:assert/strict";

import { ask, isInView, pageTest, press, sees, shell, signIn } from "./browser.js";

/** @typedef {import("./browser.js").Page} Page */

const LAPTOP = { viewport: { width: 1100, height: 750 } };
const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true };

/**
 * @param {Page} page
 * @param {string} text
 */
const isOnShow = (page, text) => page.locator(".params").getByText(text).waitFor();

/** @param {Page} page */
const approveButton = (page) => page.getByRole("button", { name: "Approve once" });

pageTest("a colleague's answer is told on its own call, and the comment is kept", async (page, tenant) => {
  const [, second] = await ask(tenant, "git push origin one", "git push origin two", "git push origin three");
  const { secret } = await tenant.call("POST /v1/keys", { role: "approver", name: "second desk" });
  await signIn(page, tenant.key);
  await press(page, "Deny");
  await sees(page, "You denied: Bash git push origin one");
  await isOnShow(page, "origin two");
  await page.getByLabel("Comment").fill("Not yet");
  await tenant.call(`POST /v1/approvals/${second}/answer`, { decision: "approve" }, secret);
  await sees(page, "Approved by second desk");
  await sees(page, "Your comment was not sent: “Not yet”");
  await isOnShow(page, "origin two");
  assert.equal(await page.getByText("You denied").count(), 0);
  await press(page, "Go on");
  await isOnShow(page, "origin three");
});

pageTest("the last call stays on show when it expires", async (page, tenant) => {
  await signIn(page, tenant.key);
  await sees(page, "Nothing is waiting");
  await tenant.call(`PUT /v1/tenants/${tenant.id}`, { limits: { approval_seconds: 8 } });
  await ask(tenant, "npm publish");
  await sees(page, "with no answer");
  await isOnShow(page, "npm publish");
  assert.equal(await approveButton(page).count(), 0);
});

pageTest("a revoked key's call is withdrawn, and the key that asked is named", async (page, tenant) => {
  const key = await tenant.call("POST /v1/keys", { role: "runtime", name: "nightly job" });
  await tenant.call("POST /v1/decide", shell("npm publish"), key.secret);
  await signIn(page, tenant.key);
  await sees(page, "From nightly job");
  await sees(page, `on call · approver · ${tenant.id}`);
  await tenant.call(`DELETE /v1/keys/${key.id}`);
  await sees(page, "when the key that asked was revoked");
  await press(page, "Go on");
  await sees(page, "Nothing is waiting");
});

for (const name of ["Deny", "Approve once"]) {
  pageTest(`a double click on ${name} answers one call`, async (page, tenant) => {
    await ask(tenant, "git push origin one", "git push origin two", "git push origin three");
    await signIn(page, tenant.key);
    const button = page.getByRole("button", { name });
    await button.click();
    await isOnShow(page, "origin two");
    // However late the second click comes, the browser counts it as the second.
    await page.getByRole("button", { name, disabled: false }).waitFor();
    await button.dispatchEvent("click", { detail: 2 });
    await page.getByRole("link", { name: "Log" }).click();
    await page.getByRole("table").waitFor();
    assert.equal((await tenant.call("GET /v1/approvals")).approvals.length, 2);
  });
}

pageTest("a call takes no answer in the moment that it appears", async (page, tenant) => {
  await page.clock.install();
  await ask(tenant, "git push origin one", "git push origin two");
  await signIn(page, tenant.key);
  await page.getByRole("button", { name: "Deny", disabled: false }).waitFor();
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 2000);
  await press(page, "Deny");
  await isOnShow(page, "origin two");
  assert.equal(await page.locator(".answer button:disabled").count(), 2);
});

pageTest("a poll that hangs gives a warning and a retry", async (page, tenant) => {
  await signIn(page, tenant.key);
  await sees(page, "Nothing is waiting");
  await page.route("**/v1/approvals", () => {});
  await sees(page, "The service does not answer.");
  assert(await page.getByText("Nothing is waiting").isHidden());
  await ask(tenant, "npm publish");
  await page.unroute("**/v1/approvals");
  await isOnShow(page, "npm publish");
  await page.getByRole("alert").waitFor({ state: "hidden" });
});

pageTest("a page whose key is revoked says why it signed out", async (page, tenant) => {
  await signIn(page, tenant.key);
  await sees(page, "Nothing is waiting");
  await tenant.call(`DELETE /v1/keys/${tenant.keyId}`);
  await sees(page, "You were signed out: the key is unknown or revoked.");
  await page.getByLabel("Key").waitFor();
});

pageTest("one question stands once, however often it is sent or polled", async (page, tenant) => {
  const [id, again] = await ask(tenant, "npm publish", "npm publish");
  assert.equal(again, id);
  for (let poll = 0; poll < 12; poll++) await tenant.call(`POST /v1/decide?approval=${id}`, shell("npm publish"));
  await signIn(page, tenant.key);
  await isOnShow(page, "npm publish");
  assert.equal(await page.locator("#queue li").count(), 1);
  await page.getByRole("link", { name: "Log" }).click();
  await page.getByRole("table").waitFor();
  assert.deepEqual(await page.locator(".totals li").allTextContents(), ["0 approved", "1 asked", "0 denied"]);
});

pageTest("the countdown goes by the service's clock", async (page, tenant) => {
  await page.clock.setSystemTime(Date.now() + 3 * 3600_000);
  await ask(tenant, "npm publish");
  await signIn(page, tenant.key);
  await page.getByText(/^1[2-5] min left$/).waitFor();
});

pageTest(
  "an answer that fails says so in view, in plain words",
  async (page, tenant) => {
    await ask(tenant, `npm publish ${"--tag next ".repeat(150)}`);
    await signIn(page, tenant.key);
    await sees(page, "Scroll to the end");
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    /** @type {[(route: import("playwright-core").Route) => Promise<void>, string][]} */
    const failures = [
      [(route) => route.abort("internetdisconnected"), "The service cannot be reached."],
      [(route) => route.fulfill({ status: 502, contentType: "text/html", body: "<h1>Bad</h1>" }), "answered 502"],
    ];
    for (const [fail, words] of failures) {
      await page.route("**/answer", fail, { times: 1 });
      await approveButton(page).tap();
      await sees(page, words);
      assert(await isInView(page.getByText("Your answer may not have arrived.")));
    }
    await approveButton(page).tap();
    await sees(page, "You approved");
  },
  PHONE,
);

for (const options of [LAPTOP, PHONE]) {
  pageTest(
    `the answers are in view at ${options.viewport.width} px, and a long call must be read to its end`,
    async (page, tenant) => {
      await ask(tenant, "git push origin fix", `npm publish\n${"echo a step\n".repeat(80)}echo the end`);
      await signIn(page, tenant.key);
      await page.getByRole("button", { name: "Approve once", disabled: false }).waitFor();
      const deny = page.getByRole("button", { name: "Deny" });
      for (const part of [approveButton(page), deny, page.locator(".objections")]) assert(await isInView(part));

      await deny.click();
      await sees(page, "Scroll to the end of the call to approve it.");
      assert((await isInView(approveButton(page))) && (await approveButton(page).isDisabled()));
      await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
      await page.getByRole("button", { name: "Approve once", disabled: false }).waitFor();
    },
    options,
  );
}
