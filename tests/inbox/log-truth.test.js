// The log shows people's answers, finds what was searched for, and never shows rows of another search.

import assert from "node:assert/strict";

import { ask, hasRows, pageTest, press, sees, service, shell, signIn } from "./browser.js";

/** @typedef {import("./browser.js").Page} Page */

/**
 * @param {Page} page
 * @param {import("./browser.js").Tenant} tenant
 */
async function openLog(page, tenant) {
  await signIn(page, tenant.key);
  await page.getByRole("link", { name: "Log", exact: true }).click();
}

/** @param {Page} page */
const totals = (page) => page.locator(".totals li").allTextContents();

pageTest("denials count once each, whether or not the caller has collected them", async (page, tenant) => {
  const lines = ["a", "b", "c", "d", "e"].map((branch) => `git push origin ${branch}`);
  const ids = await ask(tenant, ...lines);
  for (const id of ids) await tenant.call(`POST /v1/approvals/${id}/answer`, { decision: "deny" });
  for (let poll = 0; poll < 3; poll++) await tenant.call(`POST /v1/decide?approval=${ids[0]}`, shell(lines[0] ?? ""));
  await openLog(page, tenant);
  await hasRows(page, 6);
  assert.deepEqual(await totals(page), ["0 approved", "5 asked", "5 denied"]);
  await page.getByLabel("Outcome").selectOption("denied");
  await hasRows(page, 5);
  assert.deepEqual(await totals(page), ["0 approved", "0 asked", "5 denied"]);
  assert.equal(await page.locator(".ranking li").count(), 5);
});

pageTest("the record of a person's yes says who and when", async (page, tenant) => {
  const [collected = ""] = await ask(tenant, "npm publish");
  await tenant.call(`POST /v1/approvals/${collected}/answer`, { decision: "approve" }, tenant.key);
  await tenant.call(`POST /v1/decide?approval=${collected}`, shell("npm publish"));
  const use = (await tenant.call("GET /v1/audit")).records[0]?.id;
  const key = await tenant.call("POST /v1/keys", { role: "runtime" });
  const left = (await tenant.call("POST /v1/decide", shell("git push origin a"), key.secret)).approval.id;
  await tenant.call(`POST /v1/approvals/${left}/answer`, { decision: "approve" }, tenant.key);
  await tenant.call(`DELETE /v1/keys/${key.id}`);
  await signIn(page, tenant.key);
  await page.getByRole("link", { name: "Log", exact: true }).waitFor();
  for (const id of [collected, use, left]) {
    await page.goto(`${service.url}/#log?record=${id}`);
    await page.locator(`dialog a[href$="${id}"]`).getByText("Link to this record").waitFor();
    const text = await page.getByRole("dialog").innerText();
    assert.match(text, /Approved by on call \(\w+\) on \d+\/\d+\/\d{4}/);
    assert.doesNotMatch(text, /by a rule|expired/i);
    assert.equal(text.includes("This yes has ended"), id === left);
  }
});

pageTest("a search looks at the call, its code and its reason", async (page, tenant) => {
  const later = { ...shell("ls"), task_context: { goal: "git push it" }, user_policy: { never_auto: ["git push"] } };
  for (const request of [shell("mkfs /dev/example"), shell("git push origin fix"), later]) {
    await tenant.call("POST /v1/decide", request);
  }
  await openLog(page, tenant);
  await hasRows(page, 3);
  for (const [text = "", found = ""] of [
    ["hard_deny", "mkfs"],
    ["git push", "origin fix"],
    ["NEVER.", "mkfs"],
  ]) {
    await page.getByRole("searchbox").fill(text);
    await press(page, "Search");
    await hasRows(page, 1);
    await page.getByRole("table").getByText(found).waitFor();
  }
});

pageTest("a search and a record have links, and Back leaves a page that works", async (page, tenant) => {
  await ask(tenant, "npm publish", "git push origin fix");
  await openLog(page, tenant);
  await page.getByRole("searchbox").fill("npm & more?");
  await press(page, "Search");
  await sees(page, "No decision matches.");
  await page.reload();
  await sees(page, "No decision matches.");
  assert.equal(await page.getByRole("searchbox").inputValue(), "npm & more?");
  await page.goBack();
  await hasRows(page, 2);

  await page.getByRole("link", { name: "npm publish" }).click();
  await page.getByRole("dialog").waitFor();
  await page.reload();
  await page.getByRole("dialog").getByText("It waits for an answer").waitFor();
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  await page.getByRole("link", { name: "git push" }).click();
  await page.getByRole("link", { name: "Answer it" }).click();
  await press(page, "Deny");
  await sees(page, "You denied: Bash git push origin fix");
});

pageTest("a filter that is changed while the service is away shows no old rows", async (page, tenant) => {
  for (const line of ["mkfs /dev/example", ...Array.from({ length: 101 }, () => "ls")]) {
    await tenant.call("POST /v1/decide", shell(line));
  }
  await openLog(page, tenant);
  await hasRows(page, 100);
  await service.whileStopped(async () => {
    await page.getByLabel("Outcome").selectOption("approved");
    await sees(page, "The log could not be read.");
    await hasRows(page, 0);
    assert(await page.getByRole("button", { name: "Show older" }).isHidden());
  });
  await hasRows(page, 100);
  await press(page, "Show older");
  await hasRows(page, 101);
});

pageTest(
  "on a phone, a row shows enough of its call to tell it from the next",
  async (page, tenant) => {
    await ask(tenant, "git push origin feature/totals-in-the-invoice");
    await openLog(page, tenant);
    await hasRows(page, 1);
    const call = page.locator("tbody .call code");
    assert(
      await call.evaluate((node) => node.scrollHeight <= node.clientHeight && node.scrollWidth <= node.clientWidth),
    );
  },
  { viewport: { width: 375, height: 667 } },
);

pageTest(
  "a day's bar holds the rows of that local day, and a keyboard's answer names no program",
  async (page, tenant) => {
    const decision = await tenant.call("POST /v1/decide", shell("npm publish"));
    const { secret } = await tenant.call("POST /v1/keys", { role: "agent", name: "laptop 7" });
    // In Auckland, this is the morning of the next day.
    const day = new Date(Date.now() - 25 * 86_400_000).toISOString().slice(0, 10);
    const at = `${day}T20:00:00Z`;
    const request = JSON.stringify(shell("npm publish"));
    const report = { id: "1", at, door: "claude-code", request, masked: false, decision, policy_digest: "" };
    await tenant.call(
      "POST /v1/laptop/records",
      { records: [{ ...report, answer: "approve", answered_at: at }] },
      secret,
    );
    await openLog(page, tenant);
    await page.getByLabel("Period").selectOption("");
    await hasRows(page, 2);
    const [date] = (await page.locator("tbody .time").last().innerText()).split(",");
    assert.equal(
      await page.locator(".columns li").first().getAttribute("title"),
      `${date}: 1 approved, 1 asked, 0 denied`,
    );
    await page.locator("tbody a").last().click();
    await sees(page, "Approved by the person at the keyboard of laptop 7");
  },
  { timezoneId: "Pacific/Auckland" },
);
