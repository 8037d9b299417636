/** One file's diff, with why each line is edited. */

import type { Edit, Plan } from "../reply";
import { element, link } from "./dom";

const REASONS = { resolved: "resolved", rule: "by rule", observed: "observed", chosen: "your choice" };

type File = Plan["files"][number];

/** A closed file's rows are made when it opens, so that a plan of thousands of files stays quick. */
export function fileDiff(file: File, edits: Edit[], isOpen: boolean): HTMLElement {
  const note = file.from ? `moved from ${file.from}` : { create: "new", delete: "deleted" }[file.change];
  const details = element("details", "file", element("summary", "", file.path, note && element("span", "faint", ` ${note}`)));
  details.addEventListener("toggle", () => details.append(element("div", "diff", ...rows(file, edits))), { once: true });
  details.toggleAttribute("open", isOpen);
  return details;
}

function rows(file: File, edits: Edit[]): HTMLElement[] {
  const path = file.from ?? file.path;
  const own = edits.filter((edit) => edit.path === path);
  const lines = file.diff.split(/\r?\n/);
  const first = lines.findIndex((text) => text.startsWith("@@"));
  let line = 0;
  return lines.slice(first < 0 ? lines.length : first, -1).flatMap((text, index) => {
    const hunk = /^@@ -(\d+)/.exec(text);
    if (hunk) {
      line = Number(hunk[1]) - 1;
      return index > 0 ? [element("div", "gap")] : [];
    }
    if (text.startsWith("\\")) {
      return [];
    }
    const code = element("code", "", text);
    if (text.startsWith("+")) {
      return [element("div", "line added", element("span", ""), code)];
    }
    line += 1;
    const here = text.startsWith("-") ? own.filter((edit) => edit.line === line) : [];
    const reasons = new Set(here.map(({ basis, why }) => (why ? `${REASONS[basis]}: ${why}` : REASONS[basis])));
    const number = link({ path, line, column: here[0]?.column ?? 1 }, String(line));
    number.tabIndex = text.startsWith("-") ? 0 : -1;
    number.setAttribute("aria-label", `Open ${path} at line ${line}`);
    const why = reasons.size > 0 && element("span", "why", [...reasons].join("; "));
    return [element("div", text.startsWith("-") ? "line removed" : "line", number, code, why)];
  });
}
