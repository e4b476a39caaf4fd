// A node between its neighbours: edges come in from the left and go out to the right.

import { svg } from "../dom.js";
import { nodeAddress } from "./links.js";

const [WIDTH, BOX, HEIGHT, ROW, MOST] = [760, 164, 42, 52, 7];

const short = (text) => (text.length > 20 ? `${text.slice(0, 19)}…` : text);

const box = (node, x, y) => [
  svg("title", null, `${node.type} ${node.content || node.id}`),
  svg("rect", { x, y: y - HEIGHT / 2, width: BOX, height: HEIGHT, rx: 9 }),
  svg("text", { x: x + 12, y: y - 5, class: "type" }, short(node.type)),
  svg("text", { x: x + 12, y: y + 12 }, short(node.content || node.id)),
];

/** A few of each kind, so that a hundred positions do not crowd out the one visit. */
function varied(neighbours) {
  const seen = new Map();
  const ranked = neighbours.map((each) => {
    const kind = `${each.relation} ${each.node.type}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return [seen.get(kind), each];
  });
  return ranked.sort((a, b) => a[0] - b[0]).slice(0, MOST).map(([, each]) => each);
}

export function diagram(node, neighbours) {
  const sides = ["in", "out"].map((side) => varied(neighbours.filter(({ direction }) => direction === side)));
  const height = ROW * Math.max(...sides.map((side) => side.length));
  const [left, middle] = [(WIDTH - BOX) / 2, height / 2];
  const spoke = ({ relation, direction, node }, index, side) => {
    const [isIn, y] = [direction === "in", middle + (index - (side.length - 1) / 2) * ROW];
    const curve = isIn
      ? `M${BOX + 1} ${y}h70C${left - 25} ${y} ${left - 40} ${middle} ${left - 2} ${middle}`
      : `M${left + BOX} ${middle}C${left + BOX + 40} ${middle} ${left + BOX + 25} ${y} ${WIDTH - BOX - 72} ${y}h69`;
    return [
      svg("path", { d: `${curve}m-6 -4l6 4l-6 4` }),
      svg("text", { class: "type", x: isIn ? BOX + 8 : WIDTH - BOX - 12, y: y - 6, "text-anchor": isIn ? "start" : "end" }, relation),
      svg("a", { href: nodeAddress(node.id), tabindex: -1 }, box(node, isIn ? 1 : WIDTH - BOX - 1, y)),
    ];
  };
  // The list beside it serves keyboards and screen readers.
  return svg("svg", { class: "diagram", viewBox: `0 0 ${WIDTH} ${height}`, "aria-hidden": true },
    sides.map((side) => side.map(spoke)), svg("g", { class: "centre" }, box(node, left, middle)));
}
