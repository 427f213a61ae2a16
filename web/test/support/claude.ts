// The program that the Claude Agent SDK starts, in a home of its own, with a scripted model on loopback.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Options } from "@anthropic-ai/claude-agent-sdk";

import { ScriptedModel, type ToolUse } from "../../../tests/hooks/support/messages-model.js";
import { test } from "./fixtures.js";

/** A program that no table knows. It notes that it ran. */
const TALLY = '#!/bin/sh\necho "$*" >> "$HOME/tally.log"\n';

/** Calls `work` with options for a model that makes these calls, and gives the arguments of each run of `tally`. */
export async function withClaude(
  script: (string | ToolUse)[],
  work: (options: Options & { cwd: string }) => Promise<unknown>,
): Promise<string[]> {
  const home = test.info().outputPath(crypto.randomUUID());
  const [cwd, bin, log] = [join(home, "app"), join(home, "bin"), join(home, "tally.log")];
  for (const folder of [cwd, bin]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(bin, "tally"), TALLY, { mode: 0o755 });
  const model = new ScriptedModel();
  model.script = script.map((call) => (typeof call === "string" ? { name: "Bash", input: { command: call } } : call));
  // This is the whole of the program's environment.
  const env = {
    PATH: `${bin}:/usr/bin:/bin`,
    HOME: home,
    SHELL: "/bin/bash",
    ANTHROPIC_BASE_URL: await model.start(),
    ANTHROPIC_API_KEY: "for-the-scripted-model",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
  };
  try {
    // `allowedTools` alone would run every command.
    await work({ cwd, env, settingSources: [], allowedTools: ["Bash"] });
  } finally {
    model.stop();
  }
  return existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
}
