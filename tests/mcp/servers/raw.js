// A server that writes what no SDK would. It writes every line that reaches it to the file that
// JOURNAL names, and reads nothing while a write of its own waits.
import { appendFileSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";

/** Writes each character as one byte, so that a test can ask for any bytes. @param {string} text */
function write(text) {
  const bytes = Buffer.from(text, "latin1");
  for (let done = 0; done < bytes.length; ) done += writeSync(1, bytes, done);
}

/** @typedef {(string | [text: string, times: number])[]} Script What to write. `$ID` stands for the request's id. */

/** @param {Script} script @param {unknown} id */
function play(script, id) {
  for (const piece of script) {
    const [text, times] = typeof piece === "string" ? [piece, 1] : piece;
    const filled = text.replaceAll("$ID", JSON.stringify(id));
    for (let left = times; left > 0; left -= 1000) write(filled.repeat(Math.min(left, 1000)));
  }
}

/** The text of the `tools` array. With `silent`, the list never comes. */
const tools = process.env.TOOLS ?? '[{"name": "play"}]';

for await (const line of createInterface({ input: process.stdin })) {
  appendFileSync(String(process.env.JOURNAL), `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  /** @param {string} result */
  const reply = (result) => play([`{"jsonrpc":"2.0","id":$ID,"result":${result}}\n`], id);
  const script = params?.arguments?.script ?? params?.script;
  if (script) play(script, id);
  else if (method === "initialize") reply(JSON.stringify({ protocolVersion: params.protocolVersion, capabilities: {} }));
  else if (method !== "tools/list" && method && id !== undefined) reply("{}");
  else if (method === "tools/list" && tools !== "silent") reply(`{"tools":${tools}}`);
}
