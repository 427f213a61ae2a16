import "./node-files.js";

export * from "./editor.js";
