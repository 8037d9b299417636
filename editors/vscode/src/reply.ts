/** The parts of the binary's JSON that the extension reads. `regraft schema reply` has the whole. */

export interface Reply {
  status: string;
  summary: string;
  plan?: Plan;
  gates: Gate[];
  error?: { code: string; message: string; hint: string };
}

export type Operation = { op: string } & Record<string, unknown>;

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
}

export type Progress =
  | { event: "step"; message: string }
  | { event: "gate-started"; gate: string }
  | { event: "gate-ended"; gate: string; result: string; summary: string };

export interface Definition extends Place {
  target: string;
  name: string;
  start_line: number;
  end_line: number;
}

export interface User extends Definition {
  depth: number;
  uses: string;
  test: boolean;
  undecided: boolean;
}

export interface Impact extends Reply, Definition {
  public: boolean;
  radius: string;
  direct: User[];
  transitive: User[];
}

export interface DeadCode extends Reply {
  dead: (Definition & { reason: string })[];
}

export interface Transforms extends Reply {
  transforms: { id: string; summary: string; safety: string }[];
}

/** `path:line:column` as a place. */
export function placeOf(site: string): Place {
  const parts = site.split(":");
  const [line, column] = parts.splice(-2).map(Number);
  return { path: parts.join(":"), line: line ?? 1, column: column ?? 1 };
}
