// Paths are from the project's root.
import javascript from "@eslint/js";
import typescript from "typescript-eslint";

const readonly = (names) => Object.fromEntries(names.split(" ").map((name) => [name, "readonly"]));

export default [
  javascript.configs.recommended,
  ...typescript.configs.recommended,
  { rules: { "eqeqeq": "error", "prefer-const": "error", "no-var": "error", "max-len": ["error", 120] } },
  // The type checker knows the browser's names.
  { files: ["api/console/**"], rules: { "no-undef": "off" } },
  {
    files: ["tests/console/**"],
    languageOptions: { globals: readonly("process fetch URL document navigator DataTransfer DragEvent File") },
  },
];
