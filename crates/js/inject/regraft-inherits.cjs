// Prints whether a class of Node's own has or uses a member, and nothing if there is no such class.
// The arguments are the module, the class and the member.
"use strict";

const { isBuiltin } = require("node:module");

const [specifier, base, name] = process.argv.slice(-3);
const use = new RegExp(`\\bthis\\.${name.replaceAll("$", "\\$")}\\b`);

/**
 * @param {object | null} prototype
 * @returns {boolean}
 */
function has(prototype) {
  if (!prototype) return false;
  const members = Object.values(Object.getOwnPropertyDescriptors(prototype));
  const isUsed = members.some(({ value }) => typeof value === "function" && use.test(value.toString()));
  return isUsed || Object.hasOwn(prototype, name) || has(Object.getPrototypeOf(prototype));
}

const holder = isBuiltin(specifier) ? require(specifier) : globalThis;
const { prototype } = holder[base] ?? holder;
if (prototype) console.log(String(has(prototype)));
