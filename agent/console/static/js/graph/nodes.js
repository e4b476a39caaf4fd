// Finding a node, and all that is known about it.

import { get, path } from "../api.js";
import { card, empty, facts, field, h, render, setOptions, table } from "../dom.js";
import { guarded } from "../dialogs.js";
import { count, latency, moment, percent, timeOfDay } from "../format.js";
import { thumbnail } from "../pictures.js";
import { diagram } from "./diagram.js";
import { nodeAddress, nodeLink } from "./links.js";

const idLink = (id) => id && h("a.id", { href: nodeAddress(id) }, id);

function attribute(name, value) {
  if (["visit", "location", "image"].includes(name) && typeof value === "string") return idLink(value);
  if (typeof value === "string") return value;
  return h("code.value", null, JSON.stringify(value, (_, each) => (typeof each === "number" ? +each.toFixed(4) : each)));
}

function overview(node) {
  const image = node.type === "image" ? node.id : node.attributes.image;
  return h("section.card.padded", null,
    h("div.row", null, h("span.tag.good", null, node.type), h("h2", null, node.content || node.id)),
    h("div.overview", null,
      facts([
        ["Id", h("code", null, node.id)],
        ["Probability", percent(node.probability)],
        ["Observed", node.observed_at != null ? moment(node.observed_at) : null],
        ["Author", `${node.author}${node.by_person ? ", on a person’s word" : ""}`],
        ["Tour", idLink(node.tour)],
        ["Conversation", node.conversation && h("a", { href: path`#/talk/${node.conversation}` }, node.conversation)],
        ["Derived from", node.derived_from.length ? h("div.row.value", null, node.derived_from.map(idLink)) : null],
        ["Blobs", (Array.isArray(node.blobs) ? node.blobs : Object.keys(node.blobs)).join(", ")],
        ...Object.entries(node.attributes).map(([name, value]) => [name, attribute(name, value)]),
      ]),
      typeof image === "string" && thumbnail(image, node.attributes.box, 480, "Its picture")));
}

const neighbourCard = ({ node, neighbours, more }) =>
  card("Neighbours", neighbours.length
    ? [
      diagram(node, neighbours),
      h("details", { open: matchMedia("(max-width: 700px)").matches },
        h("summary", null, `${count(neighbours.length, "neighbour")} as a list${more ? ` (${more} more left out)` : ""}`),
        table("Neighbours", ["Relation", "Node"], neighbours.map((each) =>
          [`${each.direction === "in" ? "←" : "→"} ${each.relation}`, nodeLink(each.node)]))),
    ]
    : h("p.muted", null, "No edge leads to or from it."));

/** Each step right after its parent, so that the indents read as a tree. */
function asTree(steps, parent = steps[0].parent) {
  return steps.filter((step) => step.parent === parent).flatMap((step) => [step, ...asTree(steps, step.node.id)]);
}

const cascadeCard = ({ steps, more }) =>
  card("Cascade", steps.length
    ? table("Cascade", ["It set off", "By", "After"], asTree(steps).map(({ depth, seconds, node }) =>
      [nodeLink(node, { css: { "margin-left": `${Math.min(depth - steps[0].depth, 8) * 14}px` } }), node.author, latency(seconds)]))
    : h("p.muted", null, "Nothing was derived from it."),
  more && h("p.muted", null, "It goes on. Open a node to follow it further."));

const historyCard = (history) =>
  card("History", table("History", ["Revision", "Change", "Written", "Author", "Content", "Probability"],
    history.map((node) => [node.revision, node.seq, timeOfDay(node.inserted_at), node.author, node.content, percent(node.probability)])));

export function nodesPanel() {
  let current;
  const [list, detail] = [h("ul.nodes"), h("div.stack")];
  const type = h("select", { onchange: guarded(loadList) });
  const id = h("input", { required: true, spellcheck: "false", autocapitalize: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = nodeAddress(id.value.trim());
  };

  async function loadList() {
    const { nodes, types } = await get(type.value ? path`/api/nodes?limit=100&type=${type.value}` : "/api/nodes?limit=100");
    setOptions(type, [["", "Every type"], ...types.map((each) => [each, each])]);
    render(list, [nodes, current], () => nodes.length
      ? nodes.map((node) => h("li", null, nodeLink(node, { "aria-current": node.id === current })))
      : h("li.muted", null, "There are no such nodes."));
  }

  async function loadNode(wanted) {
    const explain = (title, text) => render(detail, [title, text], () => h("div.card", null, empty("graph", title, h("p", null, text))));
    if (!wanted) return explain("Choose a node", "See its attributes, its neighbours, its history and all that it set off.");
    try {
      const found = await get(path`/api/nodes/${wanted}`);
      const cascade = await get(path`/api/nodes/${wanted}/cascade`);
      if (wanted !== current) return;
      render(detail, [found, cascade], () => [overview(found.node), neighbourCard(found), cascadeCard(cascade), historyCard(found.history)]);
    } catch (error) {
      if (wanted === current) explain("That node cannot be shown", error.message);
    }
  }

  const element = h("div.sidebar-layout", null,
    card("Find a node", h("form.row.bottom", { onsubmit }, field("By id", id), h("button", null, "Open")), field("By type, newest first", type), list),
    detail);

  function update(wanted) {
    current = wanted;
    element.classList.toggle("detail-first", Boolean(wanted));
    return Promise.all([loadList(), loadNode(wanted)]);
  }

  return { element, update };
}
