// Shown to TypeScript after the code of a component: the functions that its template is written with, and the macros
// of Vue and Svelte. They hold with or without the framework installed.

type __Item<T> = T extends number ? number : T extends Iterable<infer Item> | ArrayLike<infer Item> ? Item : T[keyof T];
type __Emitted<T> = T extends { subscribe(observer: (value: infer Value) => void): unknown } ? Value : Awaited<T>;

/** Of the objects that have a `value`, Vue's refs are those with a symbol among their keys. */
type __Unwrapped<T> = T extends { value: infer Value } ? ([Extract<keyof T, symbol>] extends [never] ? T : Value) : T;

/** The value of a prop that is declared as `Object as PropType<User>`, maybe under `type`. */
type __Prop<T> = T extends { type: infer Maker } ? __Prop<Maker> : T extends () => infer Value ? Value : never;

declare function __each<T>(all: T, body: (item: __Item<NonNullable<T>>, key: any, index: number) => unknown): void;
declare function __with<T>(value: T, body: (value: NonNullable<T>) => unknown): void;
declare function __given(): any;
declare function __unref<T>(value: T): __Unwrapped<T>;
declare function __stored<T>(store: T): __Emitted<T>;
declare function __pipe<T>(value: T, name: "async"): __Emitted<T>;
declare function __pipe<T>(value: T, name: "slice", ...bounds: unknown[]): T;
declare function __pipe(value: unknown, name: string, ...others: unknown[]): any;

declare function defineProps<T>(): T;
declare function defineProps(names: string[]): any;
declare function defineProps<T>(options: T): { [Name in keyof T]: __Prop<T[Name]> };
declare function defineSlots<T>(): T;
declare function withDefaults<T>(props: T, defaults: { [Name in keyof T]?: T[Name] | (() => T[Name]) }): T;
declare function $state<T>(value?: T): T;
declare function $derived<T>(value: T): T;
declare function $props(): any;
declare namespace $state {
  function raw<T>(value?: T): T;
  function snapshot<T>(value: T): T;
}
declare namespace $derived {
  function by<T>(compute: () => T): T;
}
