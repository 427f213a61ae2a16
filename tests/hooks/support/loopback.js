// Starting and stopping a test's HTTP server.

import { once } from "node:events";

/** Starts it on a free port of loopback, and gives its address. @param {import("node:http").Server} server */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return `http://127.0.0.1:${port}`;
}

/** Ends its open connections too. @param {import("node:http").Server} server */
export function close(server) {
  server.close();
  server.closeAllConnections();
}
