import { defineConfig } from "@playwright/test";

/** `cargo xtask` names the browser in CHROMIUM. Tests that ask for no page start none. */
export default defineConfig({
  testDir: "test",
  forbidOnly: true,
  reporter: "dot",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: { locale: "en-US", launchOptions: { executablePath: process.env.CHROMIUM } },
});
