// Runs at the start of every Node process of a test run. It keeps the process on the shadow, logs what it still
// reads of the user's tree, and has vitest and jest write a report, however deep in a script they are started.
"use strict";

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

const { appendFileSync, readFileSync } = fs;
const run = path.dirname(__dirname);
const settings = readFileSync(path.join(run, "settings"), "utf8").split("\0");

/** @param {string} name */
function setting(name) {
  return settings.filter((item) => item.startsWith(`${name}=`)).map((item) => item.slice(name.length + 1));
}

const real = setting("real")[0] + path.sep;
const shadow = setting("shadow")[0] + path.sep;

/**
 * Whether this is one of the user's own files, and not an installed one.
 * @param {unknown} file
 * @returns {file is string}
 */
function isReal(file) {
  if (typeof file !== "string" || !file.startsWith(real) || file.startsWith(run)) return false;
  return !file.slice(real.length).split(path.sep).includes("node_modules");
}

/** An installed package lies in the user's tree, so the project that it finds above itself is the real one. */
function redirectRequire() {
  const original = Reflect.get(Module, "_resolveFilename");
  Reflect.set(Module, "_resolveFilename", function (/** @type {unknown[]} */ ...given) {
    const found = original.apply(Module, given);
    return isReal(found) ? original.call(Module, shadow + found.slice(real.length), ...given.slice(1)) : found;
  });
}

/**
 * @param {object} owner
 * @param {string} name
 */
function watchReads(owner, name) {
  const watched = new Proxy(Reflect.get(owner, name), {
    apply(original, self, given) {
      const named = given[0] instanceof URL && given[0].protocol === "file:" ? fileURLToPath(given[0]) : given[0];
      const file = typeof named === "string" ? path.normalize(named) : named;
      if (isReal(file)) appendFileSync(path.join(run, "origins", `${process.pid}.log`), `stray ${file}\n`);
      return Reflect.apply(original, self, given);
    },
  });
  Reflect.set(owner, name, watched);
}

/**
 * The arguments that make the runner in `script` report every test and leave snapshots alone.
 * @param {string} script
 */
function runnerArguments(script) {
  const report = path.join(run, "reports", `${process.pid}.json`);
  const files = [...new Set(setting("select").map((test) => shadow + test.split("::")[0]))];
  if (/[\\/](\.bin[\\/]vitest|vitest[\\/]vitest\.mjs)$/.test(script)) {
    const reporters = ["--reporter=dot", "--reporter=json", `--outputFile.json=${report}`];
    return [...files, "--run", "--allowOnly", "--bail=0", ...reporters];
  }
  if (/[\\/](\.bin[\\/]jest|jest(-cli)?[\\/]bin[\\/]jest(\.js)?)$/.test(script)) {
    const selection = files.length > 0 ? ["--runTestsByPath", ...files] : [];
    return ["--ci", "--bail=0", "--watchman=false", "--json", `--outputFile=${report}`, ...selection];
  }
  return [];
}

function instructRunner() {
  const [, script = "", ...given] = process.argv;
  const added = runnerArguments(script);
  if (added.length === 0 || process.env.REGRAFT_IN_TEST) return;
  process.env.REGRAFT_IN_TEST = "1";
  const overruled =
    /^(-u|-b|--(update|updateSnapshot|watch|watchAll|watchman|bail|outputFile|ci|json|run|allowOnly))(=|$)/;
  const isValue = (/** @type {number} */ at) =>
    given[at - 1] === "--outputFile" || (given[at - 1] === "--bail" && /^\d+$/.test(given[at]));
  const kept = given.filter((word, at) => !overruled.test(word) && !isValue(at));
  const end = kept.includes("--") ? kept.indexOf("--") : kept.length;
  process.argv.splice(2, Infinity, ...kept.slice(0, end), ...added, ...kept.slice(end));
}

redirectRequire();
watchReads(fs, "readFileSync");
watchReads(fs, "readFile");
watchReads(fs.promises, "readFile");
instructRunner();
