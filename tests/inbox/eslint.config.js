// Run from the repository's root (`npm run lint` does), so that it reaches the pages too.

import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(js.configs.recommended, ts.configs.recommendedTypeChecked, {
  languageOptions: { parserOptions: { project: "tsconfig.json", tsconfigRootDir: import.meta.dirname } },
  // The type checker knows the globals.
  rules: { "no-undef": "off" },
});
