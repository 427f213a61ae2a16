import type { Page } from "@playwright/test";

export const code = (page: Page) => page.locator("toolgate-decision .code");
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const command = (page: Page) => page.locator("#command");
export const note = (page: Page) => page.locator("#note");
export const verdict = (page: Page) => page.locator("#verdict");

type File = "request" | "policy" | "manifest";

export async function textOf(page: Page, file: File): Promise<string> {
  await page.locator(`#tab-${file}`).click();
  return page.locator(`#${file} .cm-content`).innerText();
}

export async function edit(page: Page, file: File, text: string): Promise<void> {
  await page.locator(`#tab-${file}`).click();
  await page.locator(`#${file} .cm-content`).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}
