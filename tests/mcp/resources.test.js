// Reading a resource is a call like any other.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { LAX, NOTES, Setup, VERSIONS, YES } from "./support/gate.js";

const FILES = 'extends = "coding"\n[tools."read_*"]\neffect = "read"\n';

test("a file's URI is held to the scope and kept from secrets", async (t) => {
  const setup = new Setup(t, FILES);
  const client = await setup.connect(NOTES);
  /** @param {string} name */
  const uriOf = (name) => pathToFileURL(join(setup.project, name)).href;
  for (const name of ["a.txt", ".env"]) writeFileSync(join(setup.project, name), "KEY=1");
  await client.readResource({ uri: uriOf("a.txt") });
  for (const uri of [uriOf(".env"), uriOf("../other/a.txt"), `${uriOf(".")}/%2Eenv`, "file://host/a.txt"]) {
    await assert.rejects(client.readResource({ uri }), /toolgate refused this call/, uri);
  }
  assert.deepEqual(new Set(setup.records().map((record) => record.tool)), new Set(["read_resource"]));
});

for (const version of VERSIONS) {
  test(`${version}: one yes covers the server's own resources, and no web address`, async (t) => {
    /** @type {string[]} */
    const questions = [];
    const answer = (/** @type {string} */ message) => (questions.push(message), YES);
    const client = await new Setup(t, 'extends = "coding"').connect(NOTES, { version, answer });
    for (const uri of ["note://first", "note://second", "https://example.com/a"]) {
      assert.equal((await client.readResource({ uri })).contents[0].uri, uri);
    }
    assert.deepEqual(questions.map((question) => /"uri": "(.*)"/.exec(question)?.[1]), ["note://first", "https://example.com/a"]);
  });
}

test("the server gets the URI that was judged and no other", async (t) => {
  const setup = new Setup(t, FILES);
  const { write, read } = setup.spawn(LAX);
  write('{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"file:///a","uri":"note://a","Uri":"file:///b","name":"c"}}');
  assert.deepEqual((await read()).result.echoed, { uri: "note://a" });
  assert.doesNotMatch(setup.journalText(), /file:/);
});
