// What the modules are doing, and the changes as they happen.

import { get } from "../api.js";
import { card, h, render, table, toggle } from "../dom.js";
import { latency, moment, timeOfDay } from "../format.js";
import { feed } from "../state.js";
import { nodeLink } from "./links.js";

function condition({ stalled, backlog }) {
  if (stalled) return h("span.tag.bad", null, "Stalled");
  return backlog ? h("span.tag", null, "Working") : h("span.tag.good", null, "Idle");
}

export function modulesPanel() {
  const element = h("div.stack");
  async function update() {
    const { modules, faults } = await get("/api/modules");
    render(element, [modules, faults], () => [
      card("Modules", table("Modules", ["Module", "State", "Backlog", "Processed", "Time in all", "Time each", "Faults"],
        modules.map((each) => [
          h("strong", null, each.name), condition(each), each.backlog, each.processed, latency(each.seconds),
          each.processed ? latency(each.seconds / each.processed) : "–", each.faults,
        ]))),
      card("Faults", faults.length
        ? table("Faults", ["When", "Module", "Fault"], faults.map((node) => [moment(node.inserted_at), node.attributes.module, nodeLink(node)]))
        : h("p.muted", null, "No module has failed.")),
    ]);
  }
  return { element, update };
}

function changeRow({ seq, time, author, nodes, more }) {
  const link = (node) => nodeLink(node, { class: node.retracted && "retracted", "data-key": `${seq} ${node.id}` });
  const written = h("div.row", null, nodes.map(link), more > 0 && h("span.muted", null, `and ${more} more`));
  return [seq, written, author, timeOfDay(time)];
}

export function eventsPanel() {
  const list = h("div");
  const pause = toggle("Pause", false, update);
  function update() {
    if (pause.input.checked) return;
    render(list, [feed[0]?.seq], () => feed.length
      ? table("Changes", ["Change", "Nodes", "Author", "Time"], feed.map(changeRow))
      : h("p.muted", null, "Nothing has changed since this page was opened. Ask a question, and watch it pass through the modules."));
  }
  const element = h("section.card.padded", null, h("div.row", null, h("h2.grow", null, "Live changes"), pause.element), list);
  return { element, update };
}
