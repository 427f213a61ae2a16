// A model server on loopback that answers as it is told to.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { close, listen } from "../../hooks/support/loopback.js";
import { APIS } from "./apis.js";

/** @typedef {import("./apis.js").Turn | "hang" | "refuse the login"} Act */

export class ScriptedModel {
  /** The body of each question. @type {any[]} */
  asked = [];
  /** What it does at each question. The last act is repeated. @type {Act[]} */
  script = [];
  /** Called at each question. */
  onQuestion = () => {};
  #server = createServer(async (request, response) => {
    // Codex tries a WebSocket first, and this status sends it to plain HTTP at once.
    if (request.headers.upgrade) return void response.writeHead(426).end();
    const api = APIS.find(({ route }) => route.test(request.url ?? ""));
    if (!api) return void response.writeHead(404).end();
    const act = this.script[Math.min(this.asked.length, this.script.length - 1)];
    this.asked.push(await json(request));
    this.onQuestion();
    if (act === "refuse the login") {
      const error = { type: "authentication_error", code: 401, message: "The login has expired." };
      response.writeHead(401, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    } else if (act !== "hang") {
      response.writeHead(200, { "content-type": "text/event-stream" }).end(api.streamOf(act));
    }
  });

  /** Gives its address. */
  start() {
    return listen(this.#server);
  }

  stop() {
    close(this.#server);
  }
}
