//! The language's own globals and methods.

use super::rows::{
    GLOBAL,
    JsBehaviour::{
        Builds, ChangesFirst, Collects, Computes, Constant, Defines, Inherits, Lists, ListsKeys, ListsValues, LooksUp,
        OnlyLooks, Parses, Varies,
    },
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[JsLibrary {
    modules: &[GLOBAL],
    rows: &[
        (Varies, "Date Date.now Math.random"),
        (
            Constant,
            "undefined NaN Infinity Array Array.* BigInt Boolean Date Date.* Error EvalError Float32Array Float64Array \
                Function Function.prototype* Int32Array Intl JSON JSON.* Map Math Math.* Number Number.* Object \
                Object.* Promise Proxy RangeError Reflect Reflect.* RegExp Set String String.* Symbol SyntaxError \
                TypeError Uint8Array WeakMap WeakSet",
        ),
        (
            Computes,
            "Math.* Number Number.isFinite Number.isInteger Number.isNaN Number.isSafeInteger \
            Number.parseFloat Number.parseInt Boolean String String.fromCharCode String.fromCodePoint \
            String.raw Symbol.for Array.isArray Date.UTC Date.parse JSON.stringify Object.getPrototypeOf \
            Object.hasOwn Object.is Object.isExtensible Object.isFrozen Object.isSealed encodeURI encodeURIComponent isFinite isNaN parseFloat parseInt \
            .hasOwnProperty.call Object.prototype.toString.call",
        ),
        (
            Builds,
            "Symbol Object Object.create RegExp Error EvalError RangeError SyntaxError TypeError \
            Promise.resolve Intl.* ArrayBuffer Float32Array Float64Array Int8Array Int16Array Int32Array Uint8Array \
                Uint16Array \
            Uint32Array",
        ),
        (Lists, "Array Array.of Object.entries Object.getOwnPropertyNames Object.keys Object.values"),
        (ListsKeys, "Object.entries Object.getOwnPropertyNames Object.keys Reflect.ownKeys"),
        (ListsValues, "Object.entries Object.values"),
        (Collects, "Array.from Map Set WeakMap WeakSet Object.fromEntries"),
        (Parses, "JSON.parse BigInt decodeURI decodeURIComponent"),
        (
            ChangesFirst,
            "Object.assign Object.defineProperties Object.defineProperty Object.freeze \
            Object.preventExtensions Object.seal Object.setPrototypeOf",
        ),
        (
            LooksUp,
            "Reflect.get Reflect.set Reflect.has Reflect.deleteProperty Reflect.getOwnPropertyDescriptor \
            Object.getOwnPropertyDescriptor Object.hasOwn .hasOwnProperty.call .hasOwn.call \
            .propertyIsEnumerable.call",
        ),
        (Defines, "Object.defineProperty Reflect.defineProperty"),
        (Inherits, "Object.setPrototypeOf Reflect.setPrototypeOf"),
        (OnlyLooks, "Object.setPrototypeOf"),
    ],
}];

/// Methods of strings and numbers, whose names nothing else has.
pub(crate) const TEXT_METHODS: &str = "charAt charCodeAt codePointAt endsWith localeCompare padEnd padStart startsWith substr substring \
    toExponential toFixed toLowerCase toPrecision toUpperCase trim trimEnd trimStart";

/// Methods that only read their receiver, whatever it is.
pub(crate) const READING_METHODS: &str = "bind concat every filter findIndex flat flatMap getTime has hasOwnProperty includes indexOf \
    lastIndexOf map slice some split toISOString toReversed toSorted toString";

/// Methods that only read a string or a standard collection. Libraries give these names to others that act.
pub(crate) const STANDARD_READING_METHODS: &str = "at entries find findLast forEach get join keys match normalize reduce reduceRight repeat replace \
    replaceAll search values";

/// Methods that change a standard collection and nothing else.
pub(crate) const CHANGING_METHODS: &str = "add clear delete fill pop push reverse set shift sort splice unshift";

/// Methods that call their first argument.
pub(crate) const CALLING_METHODS: &str =
    "every filter find findIndex findLast flatMap forEach map reduce reduceRight some sort toSorted";

/// The traps of a `Proxy` that are given a key.
pub(crate) const KEYED_TRAPS: &str = "defineProperty deleteProperty get getOwnPropertyDescriptor has set";

/// Methods that give a new array.
pub(crate) const LISTING_METHODS: &str = "concat filter flat flatMap map slice splice split toReversed toSorted";

/// Methods that give some other new object.
pub(crate) const BUILDING_METHODS: &str = "bind entries keys match reduce reduceRight values";

/// Methods that give a string, unless the receiver is a library's.
pub(crate) const PRINTING_METHODS: &str = "join normalize repeat replace replaceAll toISOString toString";

/// The generic types of standard collections.
pub(crate) const COLLECTION_TYPES: &str = "Array Map ReadonlyArray ReadonlyMap ReadonlySet Set WeakMap WeakSet";

/// Members that the language itself calls.
pub(crate) const PROTOCOL: &str = "constructor then toJSON toLocaleString toString valueOf";

/// Those that it calls on an iterator.
pub(crate) const OF_ITERATORS: &str = "next return throw";

/// Those that it reads from what an iterator gives.
pub(crate) const OF_STEPS: &str = "done value";

/// The members of every error.
pub(crate) const OF_ERRORS: &str = "cause message name stack";

/// Methods of a set that call the methods of their argument.
pub(crate) const TAKING_SETS: &str =
    "difference intersection isDisjointFrom isSubsetOf isSupersetOf symmetricDifference union";

/// Functions of `Object` after which a property may refuse a write.
pub(crate) const LOCKING_FUNCTIONS: &str = "defineProperties defineProperty freeze preventExtensions seal";
