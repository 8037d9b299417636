/** What passes between the extension host and its webviews. */

import type { Gate, Impact, Place, Review, Step } from "./reply";

export interface PreviewView {
  kind: "preview";
  review: Review;
  /** What is under way, if anything is, with the gates so far. */
  work?: { doing: string; gates: Gate[] };
}

export type View = PreviewView | { kind: "impact"; impact: Impact };

/** A step names the plan that was on show, so that it is never taken on one that the user has not seen. */
export type Message = { type: "ready" | "cancel" } | { type: "step"; step: Step; plan?: string } | ({ type: "open" } & Place);

/** A webview shows the project's text, so nothing that it sends is taken on trust. The server reads a step's fields. */
export function validate(data: unknown): Message | undefined {
  if (typeof data !== "object" || data === null) {
    return undefined;
  }
  const { type, step, plan, path, line, column } = data as Record<string, unknown>;
  const counts = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 1;
  switch (type) {
    case "ready":
    case "cancel":
      return { type };
    case "step":
      return { type, step: step as Step, plan: typeof plan === "string" ? plan : undefined };
    case "open":
      return typeof path === "string" && counts(line) && counts(column) ? { type, path, line, column } : undefined;
    default:
      return undefined;
  }
}
