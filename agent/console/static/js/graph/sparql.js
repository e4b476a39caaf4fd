// The SPARQL box.

import { post } from "../api.js";
import { button, card, fill, h, table } from "../dom.js";
import { count } from "../format.js";
import { nodeAddress } from "./links.js";

const EXAMPLES = {
  "Things and their places": `SELECT ?thing ?place ?sighting WHERE {
  ?sighting a type:sighting ; tg:content ?thing ;
            rel:in/rel:in_location/tg:content ?place .
} ORDER BY ?place ?thing LIMIT 100`,
  "Nodes of each type": `SELECT ?type (COUNT(?node) AS ?nodes) WHERE {
  ?node a ?type .
} GROUP BY ?type ORDER BY DESC(?nodes)`,
  "Questions and replies": `SELECT ?question ?answer ?reply WHERE {
  ?reply rel:responds_to/tg:content ?question ; tg:content ?answer .
} LIMIT 100`,
};

function cell(value) {
  const isId = /^[\w-]+:[0-9a-f]{20}$/.test(value);
  return isId ? h("a.id", { href: nodeAddress(value) }, value) : String(value ?? "");
}

export function sparqlPanel() {
  const [status, result] = [h("span.muted", { role: "status" }), h("div")];
  const query = h("textarea", {
    rows: 6,
    spellcheck: "false",
    "aria-label": "SPARQL query",
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(),
  }, Object.values(EXAMPLES)[0]);
  let runs = 0;

  async function run() {
    const mine = ++runs;
    status.textContent = "Running…";
    const { columns, rows, is_cut, error } = await post("/api/sparql", { query: query.value }).catch((error) => ({ error }));
    if (mine !== runs) return;
    status.textContent = error ? "" : `${count(rows.length, "row")}${is_cut ? "; the rest are left out" : ""}`;
    fill(result, error
      ? h("p.notice.bad", { role: "alert" }, error.message)
      : rows.length > 0 && table("Result", columns, rows.map((row) => row.map(cell))));
  }

  const example = ([name, text]) => button(name, () => {
    query.value = text;
    run();
  }, { class: "chip" });
  const element = card("Query the graph",
    h("p.muted", null, "Read-only. The prefixes tg:, type:, rel:, attr:, blob: and node: are declared. Ctrl+Enter runs it."),
    h("div.row", null, Object.entries(EXAMPLES).map(example)), query,
    h("div.row", null, button("Run", run, { class: "primary" }), status), result);
  return { element, update() {} };
}
