// What the tests in Chromium share. Each file of them has a browser and a service of its own.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import axe from "axe-core";
import { chromium } from "playwright-core";

import { startService } from "./service.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {Awaited<ReturnType<typeof service.newTenant>>} Tenant */

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
export const service = await startService();
after(() => Promise.all([browser.close(), service.stop()]));

/** @param {string} command */
export const shell = (command) => ({
  tool_call: { tool_id: "Bash", params: { command } },
  task_context: { goal: "Release the fix" },
  caller: { workspace_root: "/project", current_branch: "fix" },
});

/**
 * @param {Page} page
 * @param {string} name
 */
export const press = (page, name) => page.getByRole("button", { name }).first().click();

/**
 * @param {Page} page
 * @param {string} text
 */
export const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();

/**
 * @param {Page} page
 * @param {string} key
 */
export async function signIn(page, key) {
  await page.getByLabel("Key").fill(key);
  await press(page, "Sign in");
}

/** @param {Page} page */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  // Every `#` link is a route, and axe takes one that is below the fold of a dialog for a skip link.
  /** @type {axe.AxeResults} */
  const { violations } = await page.evaluate("axe.run({ rules: { 'skip-link': { enabled: false } } })");
  assert.deepEqual(
    violations.map(({ id, nodes }) => [id, nodes[0]?.html]),
    [],
  );
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it scrolls sideways");
}

/**
 * A test with a tenant and a page of its own. It fails if the page throws, breaks its content
 * security policy or calls another site.
 * @param {string} name
 * @param {(page: Page, tenant: Tenant) => Promise<void>} body
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export function pageTest(name, body, options) {
  void test(name, async (context) => {
    const page = await browser.newPage({ locale: "en-US", ...options });
    context.after(() => page.close());
    page.setDefaultTimeout(90_000);
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(service.url) || faults.push(request.url()));
    await page.goto(service.url);
    await body(page, await service.newTenant());
    assert.deepEqual(faults, []);
  });
}

/**
 * @param {Page} page
 * @param {number} count
 */
export const hasRows = (page, count) =>
  page.waitForFunction((n) => document.querySelectorAll("tbody tr").length === n, count);

/**
 * Opens a question for each line, and gives their ids.
 * @param {Tenant} tenant
 * @param {string[]} lines
 */
export async function ask(tenant, ...lines) {
  const ids = [];
  for (const line of lines) ids.push((await tenant.call("POST /v1/decide", shell(line))).approval.id);
  return ids;
}

/** @param {import("playwright-core").Locator} locator */
export async function isInView(locator) {
  return locator.evaluate((node) => {
    const { top, bottom, left, right } = node.getBoundingClientRect();
    const topmost = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return top >= 0 && bottom <= innerHeight && node.contains(topmost);
  });
}
