/** What passes between the extension host and its webviews. */

import type { Gate, Impact, Place, Reply } from "./reply";

export interface PreviewView {
  kind: "preview";
  /** The last reply that had a plan. */
  shown?: Reply;
  error?: Reply["error"];
  gates: Gate[];
  /** What is under way, if anything is. */
  step?: string;
  applied: boolean;
}

export type View = PreviewView | { kind: "impact"; impact: Impact };

export type Message =
  | { type: "ready" | "cancel" | "again" }
  | { type: "apply" | "check"; id: string }
  | { type: "include" | "exclude"; site: string }
  | ({ type: "open" } & Place);

/** A webview shows the project's text, so nothing that it sends is taken on trust. */
export function validate(data: unknown): Message | undefined {
  if (typeof data !== "object" || data === null) {
    return undefined;
  }
  const { type, id, site, path, line, column } = data as Record<string, unknown>;
  const counts = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 1;
  switch (type) {
    case "ready":
    case "cancel":
    case "again":
      return { type };
    case "apply":
    case "check":
      return typeof id === "string" && /^[0-9a-f]{8}$/.test(id) ? { type, id } : undefined;
    case "include":
    case "exclude":
      return typeof site === "string" ? { type, site } : undefined;
    case "open":
      return typeof path === "string" && counts(line) && counts(column) ? { type, path, line, column } : undefined;
    default:
      return undefined;
  }
}
