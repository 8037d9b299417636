/** A plan: its summary, gates, open sites and diffs. */

import type { PreviewView } from "../messages";
import { type Gate, type Plan, placeOf } from "../reply";
import { fileDiff } from "./diff";
import { type Child, button, element, link, radius } from "./dom";

const MOST_ROWS = 200;

export function previewPage(view: PreviewView): Child[] {
  const plan = view.shown?.plan;
  const isIdle = view.step === undefined && !view.applied;
  const status = element("p", "status", statusOf(view));
  status.setAttribute("role", "status");
  return [
    element(
      "header",
      "",
      element("h1", "", view.shown?.summary ?? "Regraft"),
      element("div", "actions", ...actions(view), plan && radius(plan.radius)),
      status,
    ),
    view.gates.length > 0 && element("ol", "gates", ...view.gates.map(gate)),
    !isRejected(view) && view.error && element("div", "error", element("pre", "", view.error.message), !view.shown && element("p", "", view.error.hint)),
    ...(plan ? details(plan, isIdle) : []),
  ];
}

/** The failed gate lists its problems, so the error would only repeat them. */
function isRejected({ error, gates }: PreviewView): boolean {
  return error?.code !== "undecided" && gates.some(({ result, problems }) => result === "fail" && problems.length > 0);
}

function statusOf(view: PreviewView): string {
  const { step, applied, error, shown } = view;
  if (step !== undefined) {
    return `${step}…`;
  }
  if (applied) {
    return "Applied. “Regraft: Undo Last Change” takes it back.";
  }
  if (isRejected(view)) {
    return "Nothing was written: a gate rejected the change.";
  }
  return error && shown && error.code !== "undecided" && error.code !== "plan-grew"
    ? `Nothing was written: ${error.hint}.`
    : "Nothing is written until you apply.";
}

function actions({ step, applied, error, shown }: PreviewView): Child[] {
  const plan = shown?.plan;
  if (step !== undefined) {
    return [button("secondary", "Cancel", { type: "cancel" })];
  }
  if (applied || !plan || plan.files.length === 0) {
    return [];
  }
  if (error?.code === "stale" || error?.code === "unknown-plan") {
    return [button("primary", "Preview again", { type: "again" })];
  }
  const check = plan.undecided.length > 0 ? "Let the tests decide" : "Check only";
  return [button("primary", "Apply", { type: "apply", id: plan.id }), button("secondary", check, { type: "check", id: plan.id })];
}

function gate({ gate, result, summary, problems }: Gate): HTMLElement {
  const rows = problems.slice(0, MOST_ROWS).map(({ test, path, line = 1, column = 1, message }) => {
    const name = path ? link({ path, line, column }, test) : test && element("code", "", test);
    return element("li", "", name, element("pre", "", message));
  });
  const head = [element("span", `result ${result}`, result), element("strong", "", gate), element("span", "faint", summary)];
  return element("li", "gate", element("div", "head", ...head), rows.length > 0 && element("ul", "problems", ...rows));
}

function details(plan: Plan, isIdle: boolean): Child[] {
  const undecided = plan.undecided.map(({ site, text, reason }) => [
    element("div", "head", link(placeOf(site)), element("span", "faint", reason)),
    element("pre", "", text),
    isIdle && element("div", "actions", button("secondary", "Include", { type: "include", site }), button("secondary", "Exclude", { type: "exclude", site })),
  ]);
  return [
    ...plan.warnings.map((warning) => element("p", "warning", warning)),
    section("Undecided", undecided),
    section("Added by evidence", (plan.added ?? []).map((edit) => [link(edit), element("span", "faint", ` ${edit.why ?? ""}`)])),
    ...plan.files.map((file, index) => fileDiff(file, plan.edits, index < 30)),
    section("Mentions, left as they are", plan.mentions.map(({ site, text }) => [link(placeOf(site)), element("pre", "", text)])),
    section("Skipped", plan.skipped.map(({ site, transform, reason }) => [link(placeOf(site)), ` ${transform}: ${reason}`])),
  ];
}

function section(title: string, rows: Child[][]): Child {
  const items = rows.slice(0, MOST_ROWS).map((row) => element("li", "", ...row));
  const count = rows.length > items.length ? `the first ${items.length} of ${rows.length}` : rows.length;
  return rows.length > 0 && element("section", "", element("h2", "", `${title} (${count})`), element("ul", "sites", ...items));
}
