/** A plan: its summary, gates, open sites and diffs, and a button for every way on. */

import type { PreviewView } from "../messages";
import { type Failure, type Gate, type OutsideName, type Plan, type Review, type Step, placeOf } from "../reply";
import { fileDiff } from "./diff";
import { type Child, button, element, link, radius, section } from "./dom";

const MOST_PROBLEMS = 200;

/** Makes the button of a step. It is disabled while another is under way. */
type StepButton = (label: string, step: Step, className?: string) => HTMLElement;

export function previewPage(view: PreviewView): Child[] {
  const { review, work } = view;
  const { plan, error } = review;
  const gates = work?.gates ?? review.gates;
  const stepButton: StepButton = (label, step, className = "secondary") =>
    Object.assign(button(className, label, { type: "step", step, plan: plan?.id }), { disabled: work !== undefined });
  const cancel = work && button("secondary", "Cancel", { type: "cancel" });
  const status = element("p", "status", statusOf(view));
  status.setAttribute("role", "status");
  return [
    element("header", "", element("h1", "", review.summary), element("div", "actions", ...actions(review, stepButton), cancel, plan && radius(plan.radius)), status),
    gates.length > 0 && element("ol", "gates", ...gates.map(gate)),
    !work && error && !isRejected(review) && failure(error, review, stepButton),
    ...(plan ? [...undecided(review, plan, stepButton), ...details(plan, gates)] : decisions(review, stepButton)),
  ];
}

/** The failed gate lists its problems, so the error would only repeat them. */
function isRejected({ error, gates }: Review): boolean {
  return !["undecided", "stale"].includes(error?.code ?? "") && gates.some(({ result, problems }) => result === "fail" && problems.length > 0);
}

function statusOf({ review, work }: PreviewView): string {
  if (work) {
    return `${work.doing}…`;
  }
  if (review.phase !== "open") {
    return review.phase === "applied" ? "Applied." : "Undone.";
  }
  if (isRejected(review)) {
    return "Nothing was changed: a gate rejected the change.";
  }
  return review.error ? "Nothing was changed." : "Nothing is changed until you apply.";
}

function actions({ phase, plan, error, ways }: Review, stepButton: StepButton): Child[] {
  if (phase === "applied") {
    return [stepButton("Undo", { type: "undo" })];
  }
  const again = stepButton("Preview again", { type: "again" });
  if (phase === "undone" || error?.code === "stale" || error?.code === "unknown-plan") {
    return [again];
  }
  // A single undecided site has its buttons beside it.
  const useful = ways.filter(({ step }) => step.type !== "decide" || plan?.undecided.length !== 1);
  const others = [...useful.map(({ label, step }) => stepButton(label, step)), error && again];
  if (!plan || (plan.files.length === 0 && plan.undecided.length === 0)) {
    return others;
  }
  const check = plan.undecided.length > 0 ? "Let the tests decide" : "Check only";
  return [stepButton("Apply", { type: "apply" }, "primary"), stepButton(check, { type: "check" }), ...others];
}

/** The message ends with a line for each note, which is shown as a link instead. */
function failure({ message, hint, notes = [] }: Failure, { decidable }: Review, stepButton: StepButton): HTMLElement {
  const cause = notes.length > 0 ? message.split("\n").slice(0, -notes.length).join("\n") : message;
  const places = notes.map(({ site, text }) => element("li", "", link(placeOf(site)), ` ${text}`, decidable.includes(site) && choice(site, stepButton)));
  return element("div", "error", element("pre", "", cause), places.length > 0 && element("ul", "sites", ...places), element("p", "", hint));
}

function choice(site: string, stepButton: StepButton): HTMLElement {
  const decide = (label: string, include: boolean) => stepButton(label, { type: "decide", sites: [site], include });
  return element("div", "actions", decide("Include", true), decide("Exclude", false));
}

function gate({ gate, result, summary, problems }: Gate): HTMLElement {
  const rows = problems.slice(0, MOST_PROBLEMS).map(({ test, path, line = 1, column = 1, message }) => {
    const name = path ? link({ path, line, column }, test) : test && element("code", "", test);
    return element("li", "", name, element("pre", "", message));
  });
  const head = [element("span", `result ${result}`, result), element("strong", "", gate), element("span", "faint", summary)];
  return element("li", "gate", element("div", "head", ...head), rows.length > 0 && element("ul", "problems", ...rows));
}

function undecided(review: Review, plan: Plan, stepButton: StepButton): Child[] {
  const rows = plan.undecided.map(({ site, text, reason }) => [
    element("div", "head", link(placeOf(site)), element("span", "faint", reason)),
    element("pre", "", text),
    review.phase === "open" && choice(site, stepButton),
  ]);
  return [section("Undecided", rows), ...decisions(review, stepButton)];
}

function decisions({ decisions, phase }: Review, stepButton: StepButton): Child[] {
  const rows = decisions.map(({ site, text, include }) => [
    element("div", "head", link(placeOf(site)), element("span", "faint", include ? "included" : "excluded")),
    element("pre", "", text),
    phase === "open" && stepButton("Take back", { type: "reopen", site }),
  ]);
  return [section("Your decisions", rows)];
}

function details(plan: Plan, gates: Gate[]): Child[] {
  const changed = gates.find(({ changed }) => changed)?.changed;
  const runs = new Map([...(changed?.not_run ?? []).map((site) => [site, "no test ran it"] as const), ...(changed?.unknown ?? []).map((site) => [site, "not known to have run"] as const)]);
  const remarks = [...runs].map(([site, text]) => ({ ...placeOf(site), text }));
  return [
    ...plan.warnings.map((warning) => element("p", "warning", warning)),
    section("Outside names", (plan.outside_names ?? []).map((name) => [link(placeOf(name.site)), ` ${fate(name)}`])),
    section("Changed code that the tests did not run", remarks.map((remark) => [link(remark), element("span", "faint", ` ${remark.text}`)])),
    section("Added by evidence", (plan.added ?? []).map((edit) => [link(edit), element("span", "faint", ` ${edit.why ?? ""}`)])),
    ...plan.files.map((file, index) => fileDiff(file, plan.edits, remarks, index < 30)),
    section("Mentions, left as they are", plan.mentions.map(({ site, text }) => [link(placeOf(site)), element("pre", "", text)])),
    section("Skipped", plan.skipped.map(({ site, transform, reason }) => [link(placeOf(site)), ` ${transform}: ${reason}`])),
  ];
}

function fate({ kind, name, kept_by, becomes }: OutsideName): string {
  if (kept_by) {
    return `The ${kind} ${name} is kept by ${kept_by}`;
  }
  return becomes ? `The ${kind} ${name} becomes ${becomes}` : `The ${kind} ${name} does not stay`;
}
