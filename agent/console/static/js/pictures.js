// Pictures, and crops of them.

import { path } from "./api.js";
import { h } from "./dom.js";
import { local, state } from "./state.js";

export const isBlurred = () => state.blur || local.blur;

export function pictureUrl(id, { box, size } = {}) {
  const query = new URLSearchParams();
  if (box) query.set("box", box.map((side) => side.toFixed(4)).join());
  if (size) query.set("size", size);
  if (isBlurred()) query.set("blur", "true");
  return `${path`/api/pictures/${id}`}?${query}`;
}

export const thumbnail = (id, box, size, alt = "") =>
  h("img.thumbnail", { loading: "lazy", alt, src: pictureUrl(id, { box, size }) });

/** Applies the blur switch to the pictures already on the page, in every view. */
export function reblur() {
  for (const image of document.querySelectorAll('img[src*="/api/pictures/"]')) {
    const url = new URL(image.src);
    if (url.searchParams.has("blur") === isBlurred()) continue;
    if (isBlurred()) url.searchParams.set("blur", "true");
    else url.searchParams.delete("blur");
    image.src = url;
  }
}
