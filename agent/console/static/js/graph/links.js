// A node, as a link to its page.

import { path } from "../api.js";
import { h } from "../dom.js";

export const nodeAddress = (id) => path`#/graph/node/${id}`;

export const nodeLink = (node, attributes) =>
  h("a.node", { href: nodeAddress(node.id), "data-key": node.id, ...attributes },
    h("span.tag", null, node.type),
    h(node.content ? "span.clip" : "span.clip.muted", null, node.content || node.id));
