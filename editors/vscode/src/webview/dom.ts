/** Building the page. Strings only ever become text nodes, so no text can become markup. */

import type { Message } from "../messages";
import type { Place } from "../reply";

declare function acquireVsCodeApi(): { postMessage(message: Message): void };

export const host = acquireVsCodeApi();

export type Child = Node | string | false | null | undefined;

const MOST_ROWS = 200;

export function present(children: Child[]): (Node | string)[] {
  return children.filter((child) => child !== false && child !== null && child !== undefined);
}

export function element(tag: string, className: string, ...children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...present(children));
  return made;
}

export function button(className: string, label: string, message: Message): HTMLButtonElement {
  const made = element("button", className, label) as HTMLButtonElement;
  made.dataset["key"] = JSON.stringify(message.type === "step" ? message.step : message);
  // The first click draws the page anew, so the second of a double click would land on some other button.
  made.addEventListener("click", ({ detail: clicks }) => clicks < 2 && host.postMessage(message));
  return made;
}

export function link({ path, line, column }: Place, label = `${path}:${line}:${column}`): HTMLButtonElement {
  return button("link", label, { type: "open", path, line, column });
}

export function radius(level: string): HTMLElement {
  return element("span", `badge ${level}`, `Blast radius: ${level}`);
}

/** Nothing, if there are no rows. */
export function section(title: string, rows: Child[][]): Child {
  const items = rows.slice(0, MOST_ROWS).map((row) => element("li", "", ...row));
  const count = rows.length > items.length ? `the first ${items.length} of ${rows.length}` : rows.length;
  return rows.length > 0 && element("section", "", element("h2", "", `${title} (${count})`), element("ul", "sites", ...items));
}
