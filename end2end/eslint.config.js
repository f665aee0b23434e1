import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig({
  files: ["**/*.ts"],
  extends: [js.configs.recommended, typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    // Playwright reads the fixtures that one needs from its first parameter.
    "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }],
    "@typescript-eslint/explicit-module-boundary-types": "error",
  },
});
