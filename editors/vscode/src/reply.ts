/** The parts of the server's JSON that the extension reads. `regraft schema reply` describes most of it. */

/** A change in the preview panel. */
export interface Review {
  id: number;
  /** The URI of the folder that paths start from. */
  root: string;
  phase: "open" | "applied" | "undone";
  summary: string;
  plan: Plan | null;
  gates: Gate[];
  error: Failure | null;
  ways: { label: string; step: Step }[];
  /** The sites that can be included or excluded. */
  decidable: string[];
  decisions: (Site & { include: boolean })[];
}

export type Step = { type: string } & Record<string, unknown>;

export interface Failure {
  code: string;
  message: string;
  hint: string;
  notes?: Site[];
}

export interface Plan {
  id: string;
  radius: string;
  files: { path: string; change: string; from?: string; diff: string }[];
  edits: Edit[];
  added?: Edit[];
  undecided: (Site & { reason: string })[];
  mentions: Site[];
  skipped: { site: string; transform: string; reason: string }[];
  warnings: string[];
  outside_names?: OutsideName[];
}

export interface OutsideName {
  site: string;
  kind: string;
  name: string;
  kept_by?: string;
  becomes?: string;
}

/** Lines and columns count from 1, and a column counts characters. */
export interface Place {
  path: string;
  line: number;
  column: number;
}

export interface Edit extends Place {
  basis: "resolved" | "rule" | "observed" | "chosen";
  why?: string;
}

export interface Site {
  site: string;
  text: string;
}

export interface Gate {
  gate: string;
  result: string;
  summary: string;
  problems: (Partial<Place> & { message: string; test?: string })[];
  /** Places in the changed tree. */
  changed?: { not_run: string[]; unknown: string[] };
}

export type Progress =
  | { event: "step"; message: string }
  | { event: "gate-started"; gate: string }
  | { event: "gate-ended"; gate: string; result: string; summary: string };

export interface Definition extends Place {
  target: string;
  name: string;
}

export interface User extends Definition {
  depth: number;
  uses: string;
  test: boolean;
  undecided: boolean;
}

export interface Impact extends Definition {
  summary: string;
  public: boolean;
  radius: string;
  direct: User[];
  transitive: User[];
}

export interface Transforms {
  transforms: { id: string; summary: string; safety: string }[];
}

/** `path:line:column` as a place. */
export function placeOf(site: string): Place {
  const parts = site.split(":");
  const [line, column] = parts.splice(-2).map(Number);
  return { path: parts.join(":"), line: line ?? 1, column: column ?? 1 };
}
