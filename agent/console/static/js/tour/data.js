// A tour's map data. While it grows, only the new positions and pictures are fetched.

import { get, path } from "../api.js";
import { local, state } from "../state.js";

const COLOURS = ["#14a394", "#e8863a", "#5b83ec", "#d45d9c", "#7fae35", "#9470e0", "#d6a916", "#2ba6d4", "#e0605a", "#a5805c"];
const UNNAMED = "#8b959e";

let held = null;

async function fetchTour(id, old) {
  const url = path`/api/tours/${id}/map`;
  const [pathEnd, picturesEnd] = [old?.path.at(-1)?.[0], old?.pictures.at(-1)?.time];
  const after = Math.min(pathEnd ?? Infinity, picturesEnd ?? Infinity);
  if (after === Infinity) return get(url);
  const data = await get(`${url}?after=${after}`);
  if (data.alignment !== old.alignment) return get(url);
  const added = data.path.filter(([time]) => time > (pathEnd ?? -Infinity));
  data.path = added.length ? old.path.concat(added) : old.path;
  data.pictures = old.pictures.concat(data.pictures.filter(({ time }) => time > (picturesEnd ?? -Infinity)));
  return data;
}

export async function loadTour(id) {
  const [seq, outages] = [state.seq, local.outages];
  const old = held?.id === id && held.outages === outages ? held : null;
  if (old?.seq === seq) return old;
  const data = await fetchTour(id, old);
  const colours = new Map(data.places.map(({ id }, index) => [id, COLOURS[index % COLOURS.length]]));
  held = { ...data, id, seq, outages, colour: (place) => colours.get(place) ?? UNNAMED };
  return held;
}

/** The index of the last item at or before `time`, or else 0. */
export function indexAt(items, time, timeOf) {
  let [low, high] = [0, items.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (timeOf(items[middle]) <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

export const visitAt = (data, time) => data.visits[indexAt(data.visits, time, (visit) => visit.start)];
export const positionAt = (data, time) => data.path[indexAt(data.path, time, (row) => row[0])];
export const pictureIndexAt = (data, time) => indexAt(data.pictures, time, (picture) => picture.time);
