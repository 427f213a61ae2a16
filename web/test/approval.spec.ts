// <toolgate-approval> on a bare page.

import type { Page } from "@playwright/test";
import type { Decision } from "toolgate";
import type {} from "toolgate/approval";

import { expect, expectAccessible, expectNothingInjected, HOSTILE, test } from "./support/fixtures.js";

/** Each answer is added to the page's title. The event `stop` aborts the question of that name. */
async function ask(page: Page, name: string, text = name): Promise<void> {
  await page.evaluate(
    ([name, text]) => {
      const stop = new AbortController();
      addEventListener(`stop ${name}`, () => stop.abort());
      const question = { description: text, signal: stop.signal };
      void document
        .querySelector("toolgate-approval")
        ?.confirm({ reason: text } as Decision, { [text]: text, nested: [text] }, question)
        .then((answer) => (document.title += ` ${name}:${String(answer)}`));
    },
    [name, text] as const,
  );
}

test.beforeEach(async ({ page, consumer, serveFolder }) => {
  await page.goto(`${await serveFolder(consumer)}/blank.html`);
  await page.addScriptTag({ type: "module", url: "/node_modules/toolgate/dist/approval.js" });
  await page.evaluate(() => document.querySelector("main")?.append(document.createElement("toolgate-approval")));
});

test("hostile text stays text, and unseen characters show", async ({ page }) => {
  await ask(page, "a", `${HOSTILE}\u202e`);
  const shown = await page.getByRole("alertdialog").textContent();
  expect(shown?.split("<img src=x onerror=alert(1)>")).toHaveLength(6);
  expect(shown?.split("\\u{202e}")).toHaveLength(6);
  await expectNothingInjected(page);
  await expect(page.getByRole("button", { name: "Allow" })).toBeEnabled();
  await expectAccessible(page);
});

test("questions take turns, and a double click answers only one", async ({ page }) => {
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  for (const name of ["a", "b"]) await ask(page, name);
  await expect(page.getByRole("alertdialog")).toContainText("1 more waiting");
  await page.clock.runFor(1000);
  await page.getByRole("button", { name: "Allow" }).dblclick();
  await page.getByRole("button", { name: "Deny" }).click();
  await expect(page).toHaveTitle("No bundler a:true b:false");
});

test("an abort, or leaving the page, is a no", async ({ page }) => {
  for (const name of ["a", "b", "c"]) await ask(page, name);
  await page.evaluate(() => ["stop b", "stop a"].map((name) => dispatchEvent(new Event(name))));
  await expect(page.locator("[part=description]")).toHaveText("c");
  await page.evaluate(() => document.querySelector("main")?.remove());
  await expect(page).toHaveTitle("No bundler b:false a:false c:false");
});
