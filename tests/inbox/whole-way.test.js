// From a laptop's hook, past the webhook and a browser, back to the agent.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

import { Webhook } from "standardwebhooks";

import { pageTest, press, sees, service, signIn } from "./browser.js";
import { newHome } from "./service.js";

/** A webhook's receiver. `next` gives the next delivery. */
async function startReceiver() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  /** @type {() => Promise<{ body: string, headers: Record<string, string> }>} */
  const next = () =>
    new Promise((resolve) =>
      server.once("request", (request, response) => {
        const headers = /** @type {Record<string, string>} */ (request.headers);
        void text(request).then((body) => response.end(() => resolve({ body, headers })));
      }),
    );
  return { url: `http://127.0.0.1:${port}/`, next, stop: () => server.close().closeAllConnections() };
}

pageTest("a hook asks, the webhook fires, a person approves, and the call goes on once", async (page, tenant) => {
  const [receiver, laptop] = await Promise.all([startReceiver(), newHome()]);
  try {
    const webhook = new Webhook(
      (await tenant.call(`PUT /v1/tenants/${tenant.id}/webhook`, { url: receiver.url })).secret,
    );
    const { secret } = await tenant.call("POST /v1/keys", { role: "agent", name: "laptop 7" });
    const cwd = join(laptop.home, "app");
    await mkdir(cwd);
    const env = { ...laptop.env, TOOLGATE_SERVER_KEY: secret };
    await promisify(execFile)(laptop.program, ["install", "codex", "--server", service.url], { cwd, env });

    // The hook that `install` wrote runs as Codex would run it, with no key in its environment.
    /** @type {unknown} */
    const settings = JSON.parse(await readFile(join(laptop.home, ".codex/hooks.json"), "utf8"));
    const { hooks } = /** @type {{ hooks: { PreToolUse: [{ hooks: [{ command: string }] }] } }} */ (settings);
    const callHook = async () => {
      const running = promisify(execFile)("/bin/sh", ["-c", hooks.PreToolUse[0].hooks[0].command], {
        cwd,
        env: laptop.env,
      });
      const call = { tool_name: "Bash", tool_input: { command: "npm publish" } };
      running.child.stdin?.end(JSON.stringify({ hook_event_name: "PreToolUse", session_id: "one", cwd, ...call }));
      return (await running).stdout;
    };
    const nextLink = async () => {
      const { body, headers } = await receiver.next();
      return /** @type {{ data: { url: string } }} */ (webhook.verify(body, headers)).data.url;
    };

    const [link, reply] = [nextLink(), callHook()];
    await page.goto("about:blank");
    await page.goto(await link);
    await signIn(page, tenant.key);
    await sees(page, "From laptop 7, through codex");
    await press(page, "Approve once");
    assert.equal(await reply, "", "Codex goes on when its hook is silent");

    const [secondLink, secondReply] = [nextLink(), callHook()];
    assert.notEqual(await secondLink, await link);
    await page.getByLabel("Comment").fill("Once was enough.");
    await press(page, "Deny");
    assert.match(await secondReply, /"permissionDecision":"deny".*Once was enough\./);
    const { records } = await tenant.call("GET /v1/audit");
    assert.deepEqual(
      records.map(({ key_name, approval }) => [key_name, approval?.status]),
      [
        ["laptop 7", "denied"],
        ["laptop 7", "used"],
      ],
    );
  } finally {
    receiver.stop();
    await laptop.remove();
  }
});
