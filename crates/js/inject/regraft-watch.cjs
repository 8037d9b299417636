// Loaded before the tests while sites are watched. For each object it logs the set of sites that touched it.
//
// A line is `js`, the object's origin, a fingerprint of the member's value, and the sites, with tabs between.
"use strict";

const { appendFileSync } = require("node:fs");
const { join } = require("node:path");
const { isPromise, isProxy } = require("node:util").types;
const { threadId } = require("node:worker_threads");

// Tests replace globals, and watching must not call their replacements.
const { defineProperty, getOwnPropertyDescriptor, getPrototypeOf, isExtensible, keys } = Object;
const { Map, Symbol, WeakMap, WeakSet } = globalThis;

const MOST_FINGERPRINTS = 2000;
const MOST_COMPARED = 500;
const folder = process.env.REGRAFT_PROBE_LOG;
const runner = `${process.pid}-${threadId}`;

/** @typedef {{ label: string, sites: number[], next: Map<number, Trail> }} Trail */

/** @type {Map<string, Trail>} */
const starts = new Map();
/** @type {WeakMap<object, Trail>} */
const trails = new WeakMap();
/** @type {WeakMap<object, number>} */
const identities = new WeakMap();
/** @type {WeakSet<object>} */
const declaring = new WeakSet();
let lastIdentity = 0;

/**
 * @param {unknown} value
 * @returns {value is object}
 */
function isObject(value) {
  return typeof value === "function" || (typeof value === "object" && value !== null);
}

/**
 * A proxy's traps would see the question, so it is never asked.
 * @param {object} object
 * @param {string} name
 * @returns {PropertyDescriptor | undefined}
 */
function own(object, name) {
  return isProxy(object) ? undefined : getOwnPropertyDescriptor(object, name);
}

/**
 * @param {object} object
 * @returns {object | null}
 */
function parent(object) {
  return isProxy(object) ? null : getPrototypeOf(object);
}

/**
 * Copies of an object share their values, which is all that ties a copy to its source.
 * @param {unknown} value
 * @returns {string}
 */
function fingerprint(value) {
  if (starts.size > MOST_FINGERPRINTS) return "";
  if (!isObject(value)) return encodeURIComponent(String(value).slice(0, 24).replace(/[\ud800-\udfff]/g, ""));
  if (!identities.has(value)) identities.set(value, ++lastIdentity);
  return `${runner}-${identities.get(value)}`;
}

/**
 * @param {object} holder
 * @param {string} name
 * @param {string} origin
 * @returns {Trail}
 */
function start(holder, name, origin) {
  const member = own(holder, name);
  const above = parent(holder);
  const maker = own(holder, "constructor") ?? (above && parent(above) ? own(above, "constructor") : undefined);
  let label = `${origin}\t${fingerprint(member?.value)}`;
  if (!member) label = "absent\t";
  else if (isObject(maker?.value)) label = `class\t${fingerprint(own(maker.value, "name")?.value)}`;
  const trail = starts.get(label) ?? { label, sites: [], next: new Map() };
  starts.set(label, trail);
  return trail;
}

/**
 * Objects that the same sites touch in the same order share a trail, so each set is logged once.
 * @param {number} site
 * @param {string} name
 * @param {object} holder
 * @param {string} origin
 */
function touch(site, name, holder, origin) {
  const trail = trails.get(holder) ?? start(holder, name, origin);
  let next = trail.next.get(site);
  if (!next) {
    const known = trail.sites.includes(site);
    next = known ? trail : { label: trail.label, sites: [...trail.sites, site], next: new Map() };
    trail.next.set(site, next);
    if (!known && folder) appendFileSync(join(folder, `js-${runner}`), `js\t${next.label}\t${next.sites.join(",")}\n`);
  }
  trails.set(holder, next);
}

/**
 * @param {number} site
 * @param {string} name
 * @param {unknown} value
 */
function reach(site, name, value) {
  if (value === null || value === undefined) return;
  const receiver = isObject(value) ? value : getPrototypeOf(value);
  /** @type {object | undefined} */
  let holder;
  for (let object = receiver; object; object = parent(object)) {
    if (declaring.has(object)) return touch(site, name, object, "seen");
    if (!holder && own(object, name)) holder = object;
  }
  touch(site, name, holder ?? receiver, "seen");
}

/**
 * Touches the objects inside `value` that have the member, nearest first.
 * @param {number} site
 * @param {string} name
 * @param {unknown} value
 */
function search(site, name, value) {
  // An assertion on a promise is about what it settles to, and one on a spy about its calls.
  if (isPromise(value)) {
    const settled = passing(search).bind(null, site, name);
    void /** @type {Promise<object>} */ (value).then(settled, settled);
  }
  const isSpy = typeof value === "function" && own(value, "_isMockFunction") !== undefined;
  const first = isSpy ? Reflect.get(value, "mock").calls : value;
  const waiting = isObject(first) ? [first] : [];
  for (let index = 0; index < waiting.length && index < MOST_COMPARED; index++) {
    const object = waiting[index];
    if (own(object, name)) reach(site, name, object);
    else if (!isProxy(object)) waiting.push(...keys(object).map((key) => own(object, key)?.value).filter(isObject));
  }
}

/**
 * Makes a step into a function that gives back its value, whatever a strange object makes the step throw.
 * @param {(site: number, name: string, value: object) => void} step
 * @returns {(site: number, name: string, value: object) => object}
 */
function passing(step) {
  return (site, name, value) => {
    try {
      step(site, name, value);
    } catch {
      // The site then counts as never run.
    }
    return value;
  };
}

/**
 * A symbol under which every object of the realm of `sample` has a getter that touches it.
 * @param {number} site
 * @param {string} name
 * @param {object} sample
 */
function key(site, name, sample) {
  const symbol = Symbol.for(`regraft.${site}`);
  const base = getPrototypeOf(sample);
  if (!(symbol in base) && isExtensible(base)) {
    defineProperty(base, symbol, {
      get() {
        passing(reach)(site, name, this);
      },
    });
  }
  return symbol;
}

// Jest gives each test file new globals, but copies what is on `process`.
Object.assign(process, {
  __regraft: {
    reach: passing(reach),
    search: passing(search),
    key,
    make: passing((site, name, object) => touch(site, name, object, "made")),
    declare: passing((site, name, object) => {
      declaring.add(object);
      touch(site, name, object, "made");
      // An override must keep the name of what it overrides, even where the base is a parameter.
      const base = parent(object);
      if (base && !isProxy(base) && name in base) reach(site, name, base);
    }),
  },
});
