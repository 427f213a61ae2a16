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

  test("a tool that is switched off stays in view, and the guard refuses it", async ({ page }) => {
    const toggle = page.getByRole("button", { name: "note.append" });
    await toggle.press("Space");
    await expect(toggle).toHaveAttribute("aria-pressed", "false");
    await expect(toggle).toBeFocused();
    await expect(row(page, "note.append")).toContainText("tool_disabled");
    await page.getByRole("button", { name: "Add a line" }).click();
    await expect(page.locator("toolgate-decision .code")).toHaveText("tool_disabled");
    await expect(page.locator("#note")).not.toHaveValue(/venue/);

    await toggle.press("Enter");
    await expect(toggle).toHaveAttribute("aria-pressed", "true");
    await page.getByRole("button", { name: "Add a line" }).click();
    await expect(page.locator("#note")).toHaveValue(/venue/);
  });

  test("a share for reading stops writes in panel and guard alike", async ({ page }) => {
    await page.getByLabel("Access").selectOption("shared_read");
    await expect(row(page, "note.append")).toContainText("tool_shared_read_write_forbidden");
    await page.getByRole("button", { name: "Add a line" }).click();
    await expect(page.locator("toolgate-decision .code")).toHaveText("tool_shared_read_write_forbidden");
    await page.getByRole("button", { name: "Read", exact: true }).click();
    await expect(page.locator("#result")).toHaveText(/Read \d+ characters/);
  });

  test("erasing waits for the person", async ({ page }) => {
    await expect(row(page, "note.clear")).toBeVisible();
    page.once("dialog", (dialog) => void dialog.dismiss());
    await page.getByRole("button", { name: "Erase all" }).click();
    await expect(page.locator("#result")).toHaveText("note.clear did not run.");
    page.once("dialog", (dialog) => void dialog.accept());
    await page.getByRole("button", { name: "Erase all" }).click();
    await expect(page.locator("#note")).toHaveValue("");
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
