// The list of places and their objects: all that is on the map, and the ways to correct it.

import { forget, merge, nameAt, reject, rename, unmerge } from "../corrections.js";
import { button, h, iconButton, render } from "../dom.js";
import { clock, count, duration, percent } from "../format.js";
import { thumbnail } from "../pictures.js";

const PAGE = 40;

export function placeList({ onPlace, onObject }) {
  let tour, data, chosen;
  /** How many objects each open place lists. */
  const open = new Map();
  const list = h("ul.places");
  const filter = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter places and objects", oninput: draw });
  const element = h("section.card.listing", null,
    h("div.row.nowrap.bar", null, h("h2.grow", null, "Places and objects"), filter), list);

  const action = (label, key, onclick) => button(label, onclick, { class: "small", "data-key": `${label} ${key}` });

  const objectRow = (thing) =>
    h("li.thing", { "aria-current": thing.id === chosen?.id },
      button([
        thing.image ? thumbnail(thing.image, thing.box, 96) : h("span.thumbnail"),
        h("span.clip.grow", null, thing.label),
        h("span.muted.numeric", null, `${thing.probability < 0.5 ? "maybe · " : ""}${percent(thing.probability)}`),
      ], () => onObject(thing), { class: "line", "data-key": thing.id }),
      iconButton("close", `Reject ${thing.label}`, () => reject(thing), { class: "square quiet", "data-key": `reject ${thing.id}` }));

  function details(place, visits, things) {
    const limit = open.get(place.id) ?? PAGE;
    return h("div.details", null,
      place.id
        ? h("div.row", null,
          action("Rename", place.id, () => rename(place)),
          data.places.length > 1 && action("Merge", place.id, () => merge(place, data.places)),
          action("Forget", place.id, () => forget({ place: place.id }, place.name)),
          place.merged.map((other) => action(`Unmerge ${other.name}`, other.id, () => unmerge(other))))
        : h("div.row", null, visits.map((visit) =>
          action(`Name the visit at ${clock(visit.start, tour)}`, visit.id, () => nameAt(tour, visit.start)))),
      h("ul", null, things.slice(0, limit).map(objectRow)),
      things.length > limit && action("Show more", place.id, () => {
        open.set(place.id, limit + PAGE);
        draw();
      }));
  }

  function placeRow(place, wanted) {
    const has = (text) => text.toLowerCase().includes(wanted);
    const visits = data.visits.filter((visit) => visit.place === place.id);
    const things = data.objects
      .filter((thing) => thing.place === place.id && (has(place.name) || has(thing.label)))
      .sort((a, b) => b.probability - a.probability);
    if (!things.length && !(has(place.name) && (place.id || visits.length))) return null;
    const isOpen = Boolean(wanted) || open.has(place.id);
    const seconds = visits.reduce((sum, visit) => sum + (visit.end ?? visit.start) - visit.start, 0);
    const onclick = () => {
      if (!open.delete(place.id)) {
        open.set(place.id, PAGE);
        onPlace(place, visits[0]);
      }
      draw();
    };
    return h("li", null,
      button([
        h("span.swatch", { css: { "--colour": data.colour(place.id) } }),
        h("span.clip.grow.name", null, place.name),
        h("span.muted.numeric", null, things.length > 0 && `${count(things.length, "object")} · `, duration(seconds)),
      ], onclick, { class: "line place", "aria-expanded": isOpen, "data-key": `place ${place.id}` }),
      isOpen && details(place, visits, things));
  }

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    render(list, [data.places, data.visits, data.objects, [...open], wanted, chosen?.id], () => {
      const rows = [...data.places, { id: null, name: "Unnamed" }].map((place) => placeRow(place, wanted));
      return rows.some(Boolean) ? rows : h("li.muted.bar", null, wanted ? "Nothing matches." : "No places yet.");
    });
  }

  function show(...given) {
    const [oldData, oldChosen] = [data, chosen];
    [tour, data, chosen] = given;
    if (data === oldData && chosen === oldChosen) return;
    if (data.id !== oldData?.id && data.places.length < 2) open.set(data.places[0]?.id ?? null, PAGE);
    const isNew = chosen && chosen !== oldChosen;
    if (isNew && !open.has(chosen.place)) open.set(chosen.place, PAGE);
    draw();
    const row = isNew && list.querySelector('[aria-current="true"]');
    if (row && list.scrollHeight > list.clientHeight) row.scrollIntoView({ block: "nearest" });
  }

  return { element, show };
}
