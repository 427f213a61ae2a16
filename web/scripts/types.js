// Writes generated/*.d.ts from the JSON Schemas of the core's Rust types.

import { mkdir, readFile, writeFile } from "node:fs/promises";

import { compile } from "json-schema-to-typescript";

const TYPES = {
  request: "ApprovalRequest",
  review: "Review",
  listing: "Listing",
  prompt: "Prompt",
  problem: "Problem",
  reading: "NoteReading",
  input: "Input",
  action: "Action",
};
const out = new URL("../generated/", import.meta.url);

await mkdir(out, { recursive: true });
for (const [name, title] of Object.entries(TYPES)) {
  /** @type {unknown} */
  const schema = JSON.parse(await readFile(new URL(`../../schemas/${name}.schema.json`, import.meta.url), "utf8"));
  const types = await compile({ .../** @type {object} */ (schema), title }, title, {
    bannerComment: "// Generated from the core's Rust types.",
    additionalProperties: false,
  });
  await writeFile(new URL(`${name}.d.ts`, out), types);
}
