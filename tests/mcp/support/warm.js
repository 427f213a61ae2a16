import { warmCache } from "./gate.js";

warmCache();
