#!/usr/bin/env node
// Starts the native program, which npm has installed as this platform's optional dependency.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

/** The exit code of bad input. It also blocks the call, if someone has put this launcher in a hook. */
const FAILED = 2;
const platformPackage = `toolgate-cli-${process.platform}-${process.arch}`;

/**
 * @param {string} cause
 * @returns {never}
 */
function fail(cause) {
  console.error(`toolgate: ${cause}`);
  process.exit(FAILED);
}

/** @returns {string} */
function findProgram() {
  const file = process.platform === "win32" ? "toolgate.exe" : "toolgate";
  try {
    return createRequire(import.meta.url).resolve(`${platformPackage}/${file}`);
  } catch {
    fail(`${platformPackage} is not installed. Install with optional dependencies, or build toolgate from its source.`);
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`cannot start the program in ${platformPackage}: ${error.message}`));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : (code ?? FAILED)));
