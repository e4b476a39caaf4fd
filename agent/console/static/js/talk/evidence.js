// Why the robot said what it said.

import { get, path } from "../api.js";
import { reject } from "../corrections.js";
import { button, empty, facts, fill, h } from "../dom.js";
import { clock, latency, percent } from "../format.js";
import { TourMap } from "../map/map.js";
import { thumbnail } from "../pictures.js";
import { state } from "../state.js";
import { loadTour } from "../tour/data.js";

const THINGS = ["object", "finding", "sighting"];

function itemCard(item) {
  const tour = state.tours.find(({ id }) => id === item.tour);
  const isThing = THINGS.includes(item.type);
  const notes = [isThing ? percent(item.probability) : item.type, item.place !== item.label && item.place];
  const onReject = async ({ target }) => (target.disabled = Boolean(await reject(item)));
  return h("li.item", null,
    item.image && thumbnail(item.image, item.box, 320, `The picture of ${item.label}`),
    h("div.grow", null,
      h("a.name", { href: path`#/graph/node/${item.id}` }, h("span.number", null, item.number), item.label),
      h("p.muted", null, notes.filter(Boolean).join(" · ")),
      h("div.row", null,
        tour && item.time != null && h("a.numeric", { href: path`#/tour/${tour.id}/${item.time}` }, `Tour at ${clock(item.time, tour)}`),
        isThing && button("Reject", onReject, { class: "quiet small", "aria-label": `Reject ${item.label}` }))));
}

function stageBars(stages) {
  const longest = Math.max(...stages.map(({ seconds }) => seconds), 1e-9);
  return h("ul.stages", null, stages.map(({ name, seconds }) =>
    h("li", null,
      h("span.clip", null, name),
      h("span.meter", { css: { width: `${(100 * seconds) / longest}%` } }),
      h("span.muted.numeric", null, latency(seconds)))));
}

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
const folded = (title, ...children) => h("details", null, h("summary", null, title), children);

export function evidencePanel() {
  let wanted;
  const map = new TourMap({ layers: { corrected: true, places: true } });
  const element = h("aside.card.padded.evidence", { "aria-label": "Evidence", tabindex: -1 });

  function clear() {
    wanted = null;
    element.classList.add("idle");
    fill(element, empty("search", "Check any answer",
      h("p", null, "Its pictures, spots on the map, query and timing appear here.")));
  }

  async function show(id) {
    wanted = id;
    const reply = await get(path`/api/replies/${id}`);
    const items = reply.evidence.map((item, index) => ({ ...item, label: item.label || item.type, number: index + 1 }));
    const tour = [reply.route, ...items.filter((item) => item.x != null)]
      .find((each) => state.tours.some(({ id }) => id === each?.tour))?.tour;
    const data = tour && (await loadTour(tour));
    if (wanted !== id) return;
    if (data) {
      map.setData(data);
      const marks = items.filter((item) => item.tour === tour).reverse();
      const route = reply.route?.tour === tour ? reply.route.points : null;
      const places = data.places.filter(({ name }) => route || marks.some(({ place }) => place === name));
      map.show({ marks: route ? [] : marks, places, route });
      map.fit();
    }
    element.classList.remove("idle");
    fill(element,
      h("h2", null, "Evidence"),
      h("blockquote", null, reply.text),
      data?.path.length > 0 && map.element,
      items.length
        ? h("ol.stack", null, items.map(itemCard))
        : h("p.muted", null, "This reply rests on nothing in particular that was seen."),
      reply.stages.length > 0 && [h("h3", null, "Time of each stage"), stageBars(reply.stages)],
      reply.query && [h("h3", null, "Query"), h("pre", null, asText(reply.query))],
      reply.prompt && folded("Prompt", reply.prompt.map(({ role, content }) => [h("h3", null, role), h("pre", null, content)])),
      folded("Settings", facts([
        ["Mode", reply.mode],
        ["Graph at change", reply.graph_seq],
        ...Object.entries(reply.parameters ?? {}).map(([name, value]) => [name, String(value)]),
      ])),
      h("a", { href: path`#/graph/node/${id}` }, "Open this reply in the graph"));
    element.scrollTop = 0;
  }

  clear();
  return { element, show, clear };
}
