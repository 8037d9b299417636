/** A symbol's callers and tests as a graph, laid out by dagre, with a list of those that do not fit. */

import { Graph, layout } from "@dagrejs/dagre";
import type { Definition, Impact, User } from "../reply";
import { type Child, element, link, radius, section } from "./dom";

const SVG = "http://www.w3.org/2000/svg";
const MOST_DRAWN = 30;
const BOX = { width: 190, height: 46 };

interface Point {
  x: number;
  y: number;
}

export function impactPage(impact: Impact): Child[] {
  const [drawn, rest]: [User[], User[]] = [[], []];
  // The nearest come first, so what a user uses has had its turn.
  for (const user of [...impact.direct, ...impact.transitive]) {
    const isJoined = [impact, ...drawn].some(({ target }) => target === user.uses);
    (isJoined && drawn.length < MOST_DRAWN ? drawn : rest).push(user);
  }
  return [
    element(
      "header",
      "",
      element("h1", "", impact.summary),
      element("div", "actions", radius(impact.radius), impact.public && element("span", "badge", "Public API")),
    ),
    element("p", "faint", "Each uses the one that its line leads to, on the left. Tests are green, and a dashed line is undecided."),
    element("div", "scroller", picture(impact, drawn)),
    section("Not drawn", rest.map((user) => [link(user, user.target), element("span", "faint", ` uses ${user.uses}`)])),
  ];
}

function picture(subject: Definition, users: User[]): HTMLElement {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 10, ranksep: 70 });
  [subject, ...users].forEach(({ target }) => graph.setNode(target, { ...BOX }));
  users.forEach(({ uses, target }) => graph.setEdge(uses, target, {}));
  layout(graph);

  const centre = (target: string) => graph.node(target) as Point;
  const edges = document.createElementNS(SVG, "svg");
  edges.append(...users.map((user) => edge(centre(user.uses), centre(user.target), user.undecided)));
  const nodes = users.map((user) => node(user, user.test ? "test" : "", centre(user.target)));
  const drawing = element("div", "graph", edges, node(subject, "subject", centre(subject.target)), ...nodes);
  const { width, height } = graph.graph();
  Object.assign(drawing.style, { width: `${width}px`, height: `${height}px` });
  return drawing;
}

function node(definition: Definition, className: string, { x, y }: Point): HTMLElement {
  const box = element("div", `node ${className}`, link(definition, definition.name || "top level"), element("div", "faint", definition.path));
  Object.assign(box.style, { left: `${x - BOX.width / 2}px`, top: `${y - BOX.height / 2}px`, width: `${BOX.width}px`, height: `${BOX.height}px` });
  box.title = definition.target;
  return box;
}

/** It stays in the gap between two columns, so it passes behind no third box. */
function edge(used: Point, user: Point, isUndecided: boolean): SVGElement {
  const [left, right] = [used.x + BOX.width / 2, user.x - BOX.width / 2];
  const middle = (left + right) / 2;
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", `M${left} ${used.y}C${middle} ${used.y} ${middle} ${user.y} ${right} ${user.y}`);
  path.classList.toggle("undecided", isUndecided);
  return path;
}
