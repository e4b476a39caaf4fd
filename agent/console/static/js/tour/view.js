// The Tour view. The map, timeline, picture and list all follow one chosen time.

import { path } from "../api.js";
import { decide, forget, nameAt } from "../corrections.js";
import { button, empty, h, render, setOptions } from "../dom.js";
import { count, day, duration, tourName } from "../format.js";
import { TourMap } from "../map/map.js";
import { state } from "../state.js";
import { loadTour, positionAt } from "./data.js";
import { placeList } from "./places.js";
import { timeline } from "./timeline.js";
import { viewer } from "./viewer.js";

const LAYERS = { corrected: "Path", raw: "Raw odometry", simplified: "Simplified", places: "Places", objects: "Objects" };

function legend(map) {
  const { layers } = map.scene;
  const entry = ([name, label]) =>
    h("label.layer", null,
      h("input", {
        type: "checkbox",
        checked: layers[name],
        onchange: ({ target }) => map.show({ layers: Object.assign(layers, { [name]: target.checked }) }),
      }),
      h("span.key", { class: name }), label);
  return h("div.row.legend", { role: "group", "aria-label": "Map layers" },
    Object.entries(LAYERS).map(entry),
    h("span.layer", null, h("span.key.seen"), "Seen from here"));
}

const proposalRow = (proposal) =>
  h("div.notice.row", null,
    h("span.grow", null, h("strong", null, "A visitor says: "), proposal.text),
    button("Approve", () => decide(proposal, true), { class: "small primary" }),
    button("Reject", () => decide(proposal, false), { class: "small" }));

function summary(tour, data, end) {
  const metres = data.visits.reduce((sum, visit) => sum + (visit.metres ?? 0), 0);
  const parts = [
    day(tour),
    duration(end - tour.start),
    metres > 0 && `${Math.round(metres).toLocaleString("en")} m`,
    count(data.places.length, "place"),
    count(data.objects.length, "object"),
  ];
  return parts.filter(Boolean).join(" · ");
}

export function tourView() {
  let tour, data, end, wantedId;
  /** Null until someone picks a time: a live tour then shows its newest moment. */
  let time = null;
  let chosen = null;

  function choose(newTime, thing = null) {
    [time, chosen] = [newTime, thing];
    if (thing) map.reveal(thing);
    draw();
  }
  // An object's best picture may be from long after it was first seen.
  const onObject = (thing) => choose(data.pictures.find(({ id }) => id === thing.image)?.time ?? thing.time, thing);
  const shownTime = () => time ?? (tour.is_over ? tour.start : end);

  const layers = { corrected: true, raw: true, simplified: true, places: true, objects: true };
  const map = new TourMap({ layers, onObject, onTime: choose });
  const line = timeline({
    onTime: (to) => choose(!tour.is_over && to >= end - 0.001 ? null : to),
    onName: () => nameAt(tour, shownTime()),
  });
  const picture = viewer({ onTime: choose });
  const places = placeList({
    onObject,
    onPlace(place, visit) {
      map.reveal(place);
      if (visit) choose(visit.start);
    },
  });

  const chooser = h("select.title", { "aria-label": "Tour", onchange: () => (location.hash = path`#/tour/${chooser.value}`) });
  const [tags, about, proposals] = [h("span.row"), h("span.muted.grow.about"), h("div.stack.proposals")];
  const mapCard = h("section.card.map-card", { "aria-label": "Map" }, map.element, legend(map));
  const blank = h("section.card.blank", null,
    empty("tour", "No positions or pictures yet", h("p", null, "They appear here as they arrive.")));
  const grid = h("div.tour-grid", null, mapCard, blank, line.element, h("div.side", null, picture.element, places.element));
  const content = h("div.tour", { hidden: true },
    h("div.row", null, chooser, tags, about,
      button("Forget tour", () => forget({ tour: tour.id }, tourName(tour)), { class: "quiet small" })),
    proposals, grid);
  const nothing = empty("tour", "No tour yet",
    h("p", null, "Drop in a video or photos, or walk round with this device’s camera."),
    h("a.button.primary", { href: "#/record" }, "Record a tour"));
  nothing.hidden = true;

  function draw() {
    const now = shownTime();
    map.show({ position: positionAt(data, now), marks: chosen ? [chosen] : [] });
    line.show(tour, data, end, now);
    picture.show(tour, data, now, chosen);
    places.show(tour, data, chosen);
  }

  /** The route is a tour, and then perhaps a time in it. */
  async function update([id, at]) {
    const wanted = state.tours.find((each) => each.id === id) ?? state.tours.at(-1);
    wantedId = wanted?.id;
    nothing.hidden = Boolean(wanted);
    if (!wanted) return void (content.hidden = true);
    const loaded = await loadTour(wanted.id);
    if (wanted.id !== wantedId) return;
    if (wanted.id !== tour?.id) time = chosen = null;
    if (at && Number.isFinite(+at)) {
      [time, chosen] = [+at, null];
      history.replaceState(null, "", path`#/tour/${wanted.id}`);
    }
    [tour, data] = [wanted, loaded];
    if (!data.objects.some((thing) => thing.id === chosen?.id)) chosen = null;
    end = Math.max(tour.start, tour.end ?? 0, data.path.at(-1)?.[0] ?? 0, data.pictures.at(-1)?.time ?? 0);

    content.hidden = false;
    mapCard.hidden = !data.path.length;
    blank.hidden = Boolean(data.path.length || data.pictures.length);
    grid.classList.toggle("no-map", mapCard.hidden);
    setOptions(chooser, state.tours.map((each) => [each.id, tourName(each)]).reverse(), tour.id);
    about.textContent = summary(tour, data, end);
    render(tags, [tour.is_over, tour.simulated], () => [
      !tour.is_over && h("span.tag.good", null, "Under way"),
      tour.simulated && h("span.tag", null, "Simulated"),
    ]);
    render(proposals, state.proposals, () => state.proposals.map(proposalRow));
    map.setData(data);
    draw();
  }

  return { element: h("div", null, h("h1.unseen", null, "Tour"), nothing, content), update };
}
