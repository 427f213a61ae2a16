import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import sirv from "sirv";

export { expect };
export const run = promisify(execFile);

export const WEB = fileURLToPath(new URL("../..", import.meta.url));
export const EXAMPLE = readFileSync(join(WEB, "../examples/merge-request.json"), "utf8");
export const APPROVAL = `{"reason": "Fine.", "decision": "approve"}`;
export const HOSTILE = `<img src=x onerror=alert(1)><script>alert(1)</script>"'></textarea><b id=injected>`;
const STRICT_CSP = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

interface PerTest {
  /** Starts a server on loopback, and gives its URL. */
  serve: (listener: RequestListener) => Promise<string>;
  /** The built demo's URL. */
  site: string;
  /** The URL of a folder, which is served under a CSP without `unsafe-eval` or `unsafe-inline`. */
  serveFolder: (folder: string) => Promise<string>;
}

interface PerWorker {
  /** A new folder with test/consumer and the packed tarball installed in it. */
  consumer: string;
}

export const test = base.extend<PerTest, PerWorker>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
  serve: async ({}, use) => {
    const servers: { close: () => void }[] = [];
    await use(async (listener) => {
      const server = await listen(listener);
      servers.push(server);
      return server.url;
    });
    for (const server of servers) server.close();
  },
  serveFolder: async ({ serve }, use) => {
    await use((folder) => {
      const files = sirv(folder, { dev: true });
      return serve((request, response) => {
        response.setHeader("content-security-policy", STRICT_CSP);
        files(request, response);
      });
    });
  },
  site: async ({ serve }, use) => {
    await use(await serve(sirv(join(WEB, "site"))));
  },
  // A page must throw nothing and break no CSP.
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    await use(page);
    expect(faults).toEqual([]);
  },
  consumer: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
    async ({}, use) => {
      const cwd = await mkdtemp(join(tmpdir(), "toolgate-"));
      await writeFile(join(cwd, "package.json"), `{"type": "module"}`);
      const packed = await run("npm", ["pack", "--silent", WEB], { cwd });
      await run("npm", ["install", "--offline", "--no-audit", `./${packed.stdout.trim()}`], { cwd });
      await cp(join(WEB, "test/consumer"), cwd, { recursive: true });
      await writeFile(join(cwd, "request.json"), EXAMPLE);
      await use(cwd);
      await rm(cwd, { recursive: true });
    },
    { scope: "worker" },
  ],
});

export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => ({ id, nodes: nodes.map(({ html }) => html) }))).toEqual([]);
}

export async function expectNothingInjected(page: Page): Promise<void> {
  await expect(page.locator("#injected, img[src=x], body script:not([src])")).toHaveCount(0);
}
