// <toolgate-notes>, in the editor example and on a bare page.

import type { Page } from "@playwright/test";

import { button } from "./support/demo.js";
import { expect, expectAccessible, expectNothingInjected, HOSTILE, test } from "./support/fixtures.js";

const field = (page: Page) => page.locator("toolgate-notes input");
const preview = (page: Page) => page.locator("toolgate-notes [part=preview]");
const rows = (page: Page) => page.locator("toolgate-notes li");

async function add(page: Page, ...texts: string[]): Promise<void> {
  await expect(page.locator("toolgate-notes [part=add]")).toBeEnabled();
  for (const text of texts) {
    await field(page).fill(text);
    await field(page).press("Enter");
  }
}

for (const [language, text, understood, didRead] of [
  ["en", "Never touch my Diary page", /^Understood.*Diary/, "Read the page."],
  ["zh", "不要动我的日记页面", /^已理解.*日记/, "已读取页面。"],
] as const) {
  test(`"${text}" stops a read of that page and passes others, until it is removed`, async ({ page, site }) => {
    await page.goto(`${site}/editor/#lang=${language}`);
    await field(page).pressSequentially(text);
    await expect(preview(page)).toHaveText(understood);
    await page.locator("toolgate-notes [part=add]").click();
    await expect(rows(page).locator("[part~=reading]")).toHaveText(understood);
    await expect(field(page)).toHaveValue("");

    await page.locator("#append").click();
    await expect(page.locator("#note")).toHaveValue(/venue|场地/);
    await page.locator("#page").selectOption("diary");
    await page.locator("#read").click();
    await expect(page.locator("#refusal")).toContainText(text);
    for (let count = 0; count < 2; count++) {
      await page.locator("#language").click();
      await page.locator("#read").click();
      await expect(page.locator("#refusal")).toContainText(text);
    }

    await rows(page).getByRole("button").click();
    await page.locator("#read").click();
    await expect(page.locator("#result")).toHaveText(didRead);
  });
}

test.describe("in the editor example", () => {
  test.beforeEach(({ page, site }) => page.goto(`${site}/editor/`));

  test("the keyboard adds and removes, and the focus is never lost", async ({ page }) => {
    await add(page, "Don't delete anything", "Ask me before editing", " ");
    await expect(rows(page)).toHaveCount(2);
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await expect(button(page, "Remove: Ask me before editing")).toBeFocused();
    await page.keyboard.press("Space");
    await expect(field(page)).toBeFocused();
    await expect(rows(page)).toHaveCount(0);
  });

  test("a double click, or a key that is held, removes one note", async ({ page }) => {
    await add(page, "Don't delete anything", "Don't rename pages", "Ask me before editing");
    await rows(page).getByRole("button").first().dblclick();
    await expect(rows(page)).toHaveCount(2);
    await rows(page).getByRole("button").first().focus();
    for (let count = 0; count < 3; count++) await page.keyboard.down("Enter");
    await expect(rows(page)).toHaveText([/^Ask me/]);
  });

  test("what is being typed outlasts a change of the gate and of the language", async ({ page }) => {
    await field(page).fill("Keep my tone of voice");
    await expect(preview(page)).toContainText("Not fully understood");
    await button(page, "note.append").click();
    await button(page, "中文").click();
    await expect(field(page)).toHaveValue("Keep my tone of voice");
    await expect(preview(page)).toContainText("未能完全理解");
  });

  test("hostile and long text stays text, and fits a phone in either theme", async ({ page }) => {
    await page.setViewportSize({ width: 320, height: 640 });
    await add(page, HOSTILE, `Never touch my \u202e${"x".repeat(300)} page`);
    await field(page).fill(HOSTILE);
    await expect(rows(page).locator("[part=text]")).toContainText([HOSTILE, "\\u{202e}"]);
    await expectNothingInjected(page);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await expectAccessible(page);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  });
});

for (const timezoneId of ["Asia/Kolkata", "America/St_Johns"]) {
  test.describe(`in ${timezoneId}`, () => {
    test.use({ timezoneId });

    test("a note for today ends at the user's midnight, in the list and in the gate", async ({ page, site }) => {
      const offset = timezoneId === "Asia/Kolkata" ? "+05:30" : "-03:30";
      await page.clock.install({ time: `2030-01-10T23:00:00${offset}` });
      await page.goto(`${site}/editor/`);
      await add(page, "Don't edit anything today");
      await expect(rows(page)).toContainText(/ends on Jan 11, 2030.*12:00\sAM/);
      await page.locator("#append").click();
      await expect(page.locator("#refusal")).toContainText("Don't edit anything today");
      await page.clock.fastForward("01:00:01");
      await expect(rows(page)).toContainText("Ended");
      await page.locator("#append").click();
      await expect(page.locator("#result")).toHaveText("Added a line.");
    });
  });
}

test("on a bare page, it shows a program's notes and reports the user's", async ({ page, consumer, serveFolder }) => {
  await page.goto(`${await serveFolder(consumer)}/blank.html`);
  await page.evaluate(async (dist) => {
    const { createGate } = (await import(`${dist}/editor.js`)) as typeof import("toolgate/editor");
    const { NotesPanel } = (await import(`${dist}/notes-panel.js`)) as typeof import("toolgate/notes-panel");
    const [gate, panel] = [await createGate(), new NotesPanel()];
    panel.follow(gate);
    panel.addEventListener("change", ({ detail }) => (document.title += ` ${detail.text}:${String(detail.added)}`));
    document.title = "";
    document.querySelector("main")?.append(panel);
    gate.addNote("Don't push");
  }, "/node_modules/toolgate/dist");
  await add(page, "Don't merge");
  await button(page, "Remove: Don't push").click();
  await expect(page).toHaveTitle("Don't merge:true Don't push:false");
  await expectAccessible(page);
});
