import type { Page } from "@playwright/test";

export const code = (page: Page) => page.locator("toolgate-decision .code");
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const command = (page: Page) => page.locator("#command");

export async function edit(page: Page, file: "request" | "policy" | "manifest", text: string): Promise<void> {
  await page.locator(`#tab-${file}`).click();
  await page.locator(`#${file} .cm-content`).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}
