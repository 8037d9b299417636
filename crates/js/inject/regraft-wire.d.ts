// Shown to TypeScript after the text of a file, so that one question finds a member at any depth of a value.

/** What a promise or an observable gives in the end. */
type __Settled<T> = T extends { subscribe(observer: (value: infer Value) => void): unknown } ? Value : Awaited<T>;

/** Stands for a union of strings to which Regraft has added this one. */
interface __Marked {
  regraftMarker: true;
}

/** The object types in `T`, at any depth, that have the member `Key`. Their union has every declaration of it. */
type __Holders<T, Key, Depth extends 0[] = []> = Depth["length"] extends 6
  ? never
  : T extends string | number | boolean | null | undefined | Date | ((...given: never[]) => unknown)
    ? T extends keyof __Marked
      ? __Marked
      : never
    : T extends Iterable<infer Item> | PromiseLike<infer Item>
      ? __Holders<Item, Key, [...Depth, 0]>
      : __Own<T, Key> | { [Name in keyof T]-?: __Holders<T[Name], Key, [...Depth, 0]> }[keyof T];

/** An index signature has every key, and declares none. */
type __Own<T, Key> = string extends keyof T ? never : Key extends keyof T ? (Key extends keyof __Marked ? __Marked : T) : never;

type __Ask<T, Key> = (holders: __Holders<T, Key>) => unknown;

declare function __value<T, Key extends string>(value: T, key: Key, ask: __Ask<T, Key>): T;
/** Its type is the one that is expected in its place. */
declare function __arrival<T, Key extends string>(value: unknown, key: Key, ask: __Ask<T, Key>): T;
declare function __consumer<T, Key extends string>(value: (first: T) => unknown, key: Key, ask: __Ask<T, Key>): any;
declare function __producer<T, Key extends string>(value: (...given: any[]) => T, key: Key, ask: __Ask<__Settled<T>, Key>): any;
