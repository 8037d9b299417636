/** Building the page. Strings only ever become text nodes, so no text can become markup. */

import type { Message } from "../messages";
import type { Place } from "../reply";

declare function acquireVsCodeApi(): { postMessage(message: Message): void };

export const host = acquireVsCodeApi();

export type Child = Node | string | false | undefined;

export function element(tag: string, className: string, ...children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function button(className: string, label: string, message: Message): HTMLButtonElement {
  const made = element("button", className, label) as HTMLButtonElement;
  made.dataset["key"] = JSON.stringify(message);
  made.addEventListener("click", () => host.postMessage(message));
  return made;
}

export function link({ path, line, column }: Place, label = `${path}:${line}:${column}`): HTMLButtonElement {
  return button("link", label, { type: "open", path, line, column });
}

export function radius(level: string): HTMLElement {
  return element("span", `badge ${level}`, `Blast radius: ${level}`);
}
