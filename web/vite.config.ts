import { defineConfig } from "vite";

/** Builds the demo into site/, which any static host can serve from any path. */
export default defineConfig({
  root: "demo",
  base: "./",
  appType: "mpa",
  build: {
    outDir: "../site",
    emptyOutDir: true,
    // An older target rewrites `light-dark()`, and the styles in shadow roots need it anyway.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    assetsInlineLimit: 0,
    rolldownOptions: { input: ["demo/index.html", "demo/editor/index.html"] },
  },
  preview: { host: "127.0.0.1" },
});
