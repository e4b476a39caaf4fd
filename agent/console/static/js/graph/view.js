// The Graph view: five panels under one row of tabs.

import { h } from "../dom.js";
import { eventsPanel, modulesPanel } from "./activity.js";
import { nodesPanel } from "./nodes.js";
import { referencePanel } from "./reference.js";
import { sparqlPanel } from "./sparql.js";

export function graphView() {
  const tabs = [
    ["node", "Nodes", nodesPanel()],
    ["sparql", "SPARQL", sparqlPanel()],
    ["modules", "Modules", modulesPanel()],
    ["events", "Events", eventsPanel()],
    ["api", "API", referencePanel()],
  ].map(([name, label, panel]) => ({ name, panel, link: h("a", { href: `#/graph/${name}` }, label) }));

  const element = h("div.page", null,
    h("div.row.heading", null, h("h1.grow", null, "Graph"),
      h("nav.tabs", { "aria-label": "Graph tools" }, tabs.map(({ link }) => link))),
    tabs.map(({ panel }) => panel.element));

  function update([name, id]) {
    const open = tabs.find((tab) => tab.name === name) ?? tabs[0];
    for (const tab of tabs) {
      tab.panel.element.hidden = tab !== open;
      tab.link.ariaCurrent = tab === open ? "page" : null;
    }
    return open.panel.update(id);
  }

  return { element, update };
}
