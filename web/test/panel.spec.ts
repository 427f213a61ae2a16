import type { Page } from "@playwright/test";
import type { Listing } from "toolgate";

import { expect, expectAccessible, expectNothingInjected, HOSTILE, test } from "./support/fixtures.js";

const row = (page: Page, name: string) =>
  page.locator("toolgate-tools li", { has: page.getByRole("button", { name }) });

test.describe("in the editor example", () => {
  test.beforeEach(({ page, site }) => page.goto(`${site}/editor/`));

  test("shows each tool, and why one is unavailable", async ({ page }) => {
    await expect(row(page, "note.clear")).toHaveText(
      /available.*Erase all.*writes.*destructive.*approval.*note\.write/,
    );
    await expect(page.getByRole("button", { name: "note.publish" })).toHaveAccessibleDescription(/tool_unavailable/);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await expectAccessible(page);
    }
  });

  test("a switch changes the panel, the offer to the model and an earlier guard together", async ({ page }) => {
    const toggle = page.getByRole("button", { name: "note.append" });
    await toggle.press("Space");
    await expect(toggle).toHaveAttribute("aria-pressed", "false");
    await expect(toggle).toBeFocused();
    await expect(row(page, "note.append")).toContainText("tool_disabled");
    await expect(page.locator("#offered")).toHaveText("note.read, note.clear");
    await page.getByRole("button", { name: "Add a line" }).click();
    await expect(page.locator("#refusal")).toContainText("note.append is disabled");
    await expect(page.locator("#refusal")).not.toContainText("profile");
    await expect(page.locator("#note")).not.toHaveValue(/venue/);

    await toggle.press("Enter");
    await expect(toggle).toHaveAttribute("aria-pressed", "true");
    await expect(page.locator("#offered")).toContainText("note.append");
    await page.getByRole("button", { name: "Add a line" }).click();
    await expect(page.locator("#note")).toHaveValue(/venue/);
  });

  test("a share for reading stops writes in panel and guard alike", async ({ page }) => {
    await expect(row(page, "note.append")).toBeVisible();
    await page.getByLabel("Access").selectOption("shared_read");
    await expect(row(page, "note.append")).toContainText("tool_shared_read_write_forbidden");
    await page.getByRole("button", { name: "Add a line" }).click();
    await expect(page.locator("#refusal")).toContainText("this share is for reading");
    await page.getByRole("button", { name: "Read", exact: true }).click();
    await expect(page.locator("#result")).toHaveText("Read the page.");
  });

  test("erasing waits for the person, who can answer by keyboard", async ({ page }) => {
    const [erase, question] = [page.getByRole("button", { name: "Erase all" }), page.getByRole("alertdialog")];
    await erase.click();
    await expect(question).toHaveText(/Erase all of a page.*undone.*only this call\.pageLaunch party/);
    await expect(question).not.toContainText(/`|max_auto_risk/);
    await page.keyboard.press("Escape");
    await expect(page.locator("#result")).toContainText("You said no");
    await expect(erase).toBeFocused();

    await page.keyboard.press("Enter");
    await expect(page.getByRole("button", { name: "Allow" })).toBeEnabled();
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await expect(page.locator("#note")).toHaveValue("");
    await expect(page.locator("#result")).toHaveText("Erased the page.");
    await expect(question).toHaveCount(0);
  });

  test("a double click makes one question, which follows the language", async ({ page }) => {
    await page.getByRole("button", { name: "Erase all" }).dblclick();
    await expect(page.getByRole("alertdialog")).toBeFocused();
    await page.getByRole("button", { name: "中文" }).click();
    await expect(page.getByRole("alertdialog")).toContainText("发布会");
    await expect(page.getByRole("alertdialog")).not.toContainText(/Erase|undone/);
    await page.getByRole("button", { name: "允许" }).click();
    await expect(page.locator("#result")).toHaveText("已清空页面。");
    await expect(page.getByRole("alertdialog")).toHaveCount(0);
  });

  test("a question fits a phone, in Chinese and in either theme", async ({ page }) => {
    await page.setViewportSize({ width: 320, height: 640 });
    await expect(row(page, "note.append")).toBeVisible();
    await page.getByRole("button", { name: "中文" }).click();
    await page.getByRole("button", { name: "全部清空" }).click();
    await expect(page.getByRole("alertdialog")).toHaveText(/允许助手.*清空整个页面.*同意只对这一次调用有效/);
    await expect(page.getByRole("button", { name: "允许" })).toBeEnabled();
    await expect(page.getByRole("button", { name: "允许" })).toBeInViewport();
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await expectAccessible(page);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  });

  test("its buttons work where a page has no `randomUUID`, as over plain HTTP", async ({ page }) => {
    await page.evaluate(() => Reflect.deleteProperty(Crypto.prototype, "randomUUID"));
    await page.getByRole("button", { name: "Add a line" }).click();
    await expect(page.locator("#note")).toHaveValue(/venue/);
  });
});

test("on a bare page: text stays text, and a toggle only reports", async ({ page, consumer, serveFolder }) => {
  const [name, description, status, unavailableReason, unavailableMessage] = [
    HOSTILE,
    HOSTILE,
    HOSTILE,
    HOSTILE,
    HOSTILE,
  ];
  const annotations = { readonly: true, destructive: false, idempotent: false, requiresApproval: false };
  const tool = { name, description, status, unavailableReason, unavailableMessage, annotations };
  const listing: Listing = { tools: [{ ...tool, scope: [HOSTILE], enabled: false }] };

  await page.goto(`${await serveFolder(consumer)}/blank.html`);
  await page.evaluate((listing) => {
    // Before the element is defined, as a framework may do.
    const panel = Object.assign(document.createElement("toolgate-tools"), { listing });
    document.querySelector("main")?.append(panel);
    document.addEventListener("change", (event) => (document.title = JSON.stringify((event as CustomEvent).detail)));
  }, listing);
  await page.addScriptTag({ type: "module", url: "/node_modules/toolgate/dist/tools-panel.js" });

  expect((await page.locator("li").textContent())?.split(HOSTILE)).toHaveLength(7);
  await expectNothingInjected(page);
  await page.getByRole("button").click();
  await expect(page).toHaveTitle(JSON.stringify({ name, enabled: false }));
  await expect(page.getByRole("button")).toHaveAttribute("aria-pressed", "true");
  await page.evaluate(() => (document.documentElement.lang = "zh-CN"));
  await expect(page.locator("li")).toContainText("只读");
  await expectAccessible(page);
});
