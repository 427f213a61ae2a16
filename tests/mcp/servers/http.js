// The notes server over Streamable HTTP, with sessions for the older generation. It prints its address.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, isLegacyRequest, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { listen } from "../../hooks/support/loopback.js";
import { notesServer } from "./notes.js";

const stateless = createMcpHandler(notesServer, { legacy: "reject" });
/** @type {Map<string, WebStandardStreamableHTTPServerTransport>} */
const sessions = new Map();

/** @param {Request} request */
async function fetch(request) {
  if (!(await isLegacyRequest(request))) return stateless.fetch(request);
  const id = request.headers.get("mcp-session-id");
  if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
  /** @type {WebStandardStreamableHTTPServerTransport} */
  const session = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: () => crypto.randomUUID(),
    onsessioninitialized: (id) => void sessions.set(id, session),
  });
  await notesServer().connect(session);
  return session.handleRequest(request);
}

console.log(`${await listen(createServer(toNodeHandler({ fetch })))}/mcp`);
