/** A symbol's callers and tests as a graph: one row for each step away from it. */

import type { Definition, Impact, User } from "../reply";
import { type Child, element, link, radius } from "./dom";

const SVG = "http://www.w3.org/2000/svg";
const [MOST_STEPS, MOST_IN_ROW] = [4, 8];

export function impactPage(impact: Impact): Child[] {
  const users = [...impact.direct, ...impact.transitive];
  const nodes = new Map([[impact.target, node(impact, "subject")]]);
  const rows = [element("div", "row", nodes.get(impact.target))];
  const drawn: User[] = [];
  for (let depth = 1; depth <= MOST_STEPS; depth++) {
    const row = users.filter((user) => user.depth === depth && nodes.has(user.uses)).slice(0, MOST_IN_ROW);
    row.forEach((user) => nodes.set(user.target, node(user, user.test ? "test" : "")));
    rows.push(...(row.length > 0 ? [element("div", "row", ...row.map((user) => nodes.get(user.target)))] : []));
    drawn.push(...row);
  }
  const edges = document.createElementNS(SVG, "svg");
  const graph = element("div", "graph", edges, ...rows);
  new ResizeObserver(() => edges.replaceChildren(...drawn.flatMap((user) => edge(user, nodes)))).observe(graph);

  const rest = users.length - drawn.length;
  return [
    element(
      "header",
      "",
      element("h1", "", impact.summary),
      element("div", "actions", radius(impact.radius), impact.public && element("span", "badge", "Public API")),
    ),
    graph,
    element("p", "faint", `Each uses the one above it. Tests are green, and a dashed line is undecided.${rest > 0 ? ` ${rest} more are not drawn.` : ""}`),
  ];
}

function node(definition: Definition, className: string): HTMLElement {
  return element("div", `node ${className}`, link(definition, definition.name || "top level"), element("div", "faint", definition.path));
}

function edge(user: User, nodes: Map<string, HTMLElement>): SVGElement[] {
  const [from, to] = [nodes.get(user.target), nodes.get(user.uses)];
  if (!from || !to) {
    return [];
  }
  const middle = (box: HTMLElement) => box.offsetLeft + box.offsetWidth / 2;
  const [top, bottom] = [to.offsetTop + to.offsetHeight, from.offsetTop];
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", `M${middle(to)} ${top}C${middle(to)} ${bottom} ${middle(from)} ${top} ${middle(from)} ${bottom}`);
  path.classList.toggle("undecided", user.undecided);
  return [path];
}
