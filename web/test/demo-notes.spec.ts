// The demo opens on a note, and keeps what the visitor writes.

import { button, code, command, edit, note, textOf, verdict } from "./support/demo.js";
import { expect, test } from "./support/fixtures.js";

for (const [language, text, read, denied, approved] of [
  ["en", "don't commit today", /^Understood.*commit.*ends on/is, "Denied", "Approved"],
  ["zh", "今天不要提交", /^已理解.*提交.*有效期至/s, "已拒绝", "已批准"],
] as const) {
  test(`"${text}" is read as it is typed, stops a commit and passes a test`, async ({ page, site }) => {
    await page.setViewportSize({ width: 390, height: 760 });
    await page.goto(`${site}/#lang=${language}`);
    await command(page).fill("git commit -m fix");
    await expect(verdict(page)).toHaveText(approved);
    await note(page).clear();
    await note(page).pressSequentially(text);
    await expect(page.locator("#reading p")).toHaveText(read);
    await expect(page.locator("toolgate-decision .title")).toHaveText(denied);
    await expect(page.locator("toolgate-decision .title")).toBeInViewport();
    await expect(page.locator("toolgate-decision .reason")).toContainText(text);
    await command(page).fill("npm test");
    await expect(verdict(page)).toHaveText(approved);
    await command(page).fill("git push");
    await expect(verdict(page)).not.toHaveText(denied);
  });
}

test("each example is in one language, and ends the same in both", async ({ page, site }) => {
  const outcomes: Record<string, string[]> = { en: [], zh: [] };
  for (const [language, foreign] of [
    ["en", /\p{Script=Han}/u],
    ["zh", /[a-z]{2,} [a-z]{2,} [a-z]{2,} [a-z]{2,}[.:]/i],
  ] as const) {
    await page.goto("about:blank");
    await page.goto(`${site}/#lang=${language}`);
    await expect(code(page)).toHaveText("hard_deny");
    for (const example of await page.locator("#examples button:visible").all()) {
      await example.click();
      outcomes[language]?.push(await code(page).innerText());
      const isForJudge = outcomes[language]?.at(-1) === "model_denied";
      await expect(page.locator("#reading [part~=unclear]")).toHaveCount(Number(isForJudge));
      const shown = [await note(page).inputValue(), await page.locator("#story").innerText()];
      for (const file of ["policy", "manifest"] as const) shown.push(await textOf(page, file));
      if (language === "en") shown.push((await page.locator("#chatml").innerText()).split("<|im_start|>user")[1] ?? "");
      expect(shown.join("\n")).not.toMatch(foreign);
    }
  }
  expect(outcomes.zh).toEqual(outcomes.en);
});

test.describe("from the first example", () => {
  test.beforeEach(async ({ page, site }) => {
    await page.goto(site);
    await expect(code(page)).toHaveText("hard_deny");
  });

  test("a note that is not understood says so, and waits for the judge", async ({ page }) => {
    await command(page).fill("git commit -m fix");
    await note(page).fill("Keep the spirit of the design");
    await expect(page.locator("#reading p")).toContainText("Not fully understood");
    await expect(page.locator("#awaited")).toContainText("Keep the spirit of the design");
    await expect(page.locator("toolgate-decision .outcome")).toBeHidden();
    await button(page, "approves").click();
    await expect(code(page)).toHaveText("model_approved");
  });

  test("the story and the count of repeats end with the example's note and command", async ({ page }) => {
    await note(page).fill("Don't commit");
    await expect(page.locator("#story")).not.toContainText("push");
    await button(page, "Looping agent").click();
    await command(page).fill("cargo test");
    await expect(verdict(page)).toHaveText("Approved");
    await expect(page.locator("#story")).not.toContainText("eighth");
  });

  test("an edited policy decides after a second click on its example, and for a typed command", async ({ page }) => {
    await button(page, "Merge against a note").click();
    await edit(page, "policy", 'extends = "coding"\nnever_auto = ["git_merge", "ls"]');
    await note(page).clear();
    await button(page, "Merge against a note").click();
    await expect(code(page)).toHaveText("never_auto");
    await command(page).pressSequentially("ls");
    await expect(command(page)).toHaveValue("ls");
    await expect(page.locator("toolgate-decision .reason")).toContainText("ls");
    await expect(code(page)).toHaveText("never_auto");
  });

  test("a note outlasts another example, a reset, a reload and the Back button", async ({ page }) => {
    await note(page).fill("Don't merge");
    await button(page, "Force push").click();
    await button(page, "A ban").click();
    await expect(note(page)).toHaveValue("Don't merge");
    await button(page, "Reset the example").click();
    await expect(note(page)).toHaveValue("Don't push today");
    await button(page, "Undo the reset").click();
    await expect(note(page)).toHaveValue("Don't merge");
    await button(page, "Force push").click();
    await expect(page).toHaveURL(/force-push/);
    await page.reload();
    await expect(note(page)).toHaveValue("");
    await page.goBack();
    await expect(note(page)).toHaveValue("Don't merge");
  });
});
