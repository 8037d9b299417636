/** One file's diff, with why each line is edited and whether the tests ran it. */

import type { Edit, Place, Plan } from "../reply";
import { element, link } from "./dom";

const REASONS = { resolved: "resolved", rule: "by rule", observed: "observed", chosen: "your choice" };

type File = Plan["files"][number];
/** What is said of a line of the changed tree. */
type Remark = Place & { text: string };

/** A closed file's rows are made when it opens, so that a plan of thousands of files stays quick. */
export function fileDiff(file: File, edits: Edit[], remarks: Remark[], isOpen: boolean): HTMLElement {
  const note = file.from ? `moved from ${file.from}` : { create: "new", delete: "deleted" }[file.change];
  const details = element("details", "file", element("summary", "", file.path, note && element("span", "faint", ` ${note}`)));
  details.addEventListener("toggle", () => details.append(element("div", "diff", ...rows(file, edits, remarks))), { once: true });
  details.toggleAttribute("open", isOpen);
  return details;
}

function rows(file: File, edits: Edit[], remarks: Remark[]): HTMLElement[] {
  const path = file.from ?? file.path;
  const own = edits.filter((edit) => edit.path === path);
  const lines = file.diff.split(/\r?\n/);
  const first = lines.findIndex((text) => text.startsWith("@@"));
  let [line, newLine] = [0, 0];
  return lines.slice(first < 0 ? lines.length : first, -1).flatMap((text, index) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) {
      [line, newLine] = [Number(hunk[1]) - 1, Number(hunk[2]) - 1];
      return index > 0 ? [element("div", "gap")] : [];
    }
    if (text.startsWith("\\")) {
      return [];
    }
    const code = element("code", "", text);
    newLine += text.startsWith("-") ? 0 : 1;
    if (text.startsWith("+")) {
      const remark = remarks.find((it) => it.path === file.path && it.line === newLine);
      return [element("div", "line added", element("span", ""), code, remark && element("span", "why unproven", remark.text))];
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
