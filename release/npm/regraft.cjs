#!/usr/bin/env node
// Starts the binary from the package for this system, which npm installs as an optional dependency.

const { spawn } = require("node:child_process");

const name = `regraft-${process.platform}-${process.arch}`;

/** @returns {string | undefined} */
function findBinary() {
  try {
    return require.resolve(`${name}/regraft${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return undefined;
  }
}

const binary = findBinary();
if (binary === undefined) {
  console.error(`error: the package ${name}, which holds Regraft's binary for this system, is not installed`);
  console.error("hint: install again without --omit=optional; if there is no such package, build Regraft with cargo");
  process.exit(5);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// Regraft ends its tests and rolls back on a signal, so this process stays until it has. Windows cannot pass a signal
// on without killing, and there Ctrl-C reaches both processes anyway.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => process.platform !== "win32" && child.kill(signal));
}
child.on("error", (error) => {
  console.error(`error: cannot start ${binary}: ${error.message}`);
  process.exit(5);
});
child.on("exit", (code) => process.exit(code ?? 130));
