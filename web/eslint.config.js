import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.recommended,
  // Tests hand functions to the browser, which has these.
  {
    files: ["test/**"],
    languageOptions: { globals: { document: "readonly", window: "readonly" } },
  },
];
