// Node's `fetch` reads no files.

import { readFile } from "node:fs/promises";

import { readWasmWith } from "./engine.js";

readWasmWith((url) => readFile(url));
