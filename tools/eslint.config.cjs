// For the JavaScript that is injected into test runs, and the benchmark's. The extension has its own.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["target", ".tools", "editors", "examples", "**/fixtures"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
];
