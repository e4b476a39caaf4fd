// The picture at the chosen time, with its boxes.

import { get, path, serial } from "../api.js";
import { button, fill, h, iconButton, render, toggle } from "../dom.js";
import { clock, percent } from "../format.js";
import { pictureUrl, thumbnail } from "../pictures.js";
import { pictureIndexAt } from "./data.js";

const STRIP_LENGTH = 7;
const MOST_LABELS = 8;

function outline({ label, probability, box: [left, top, right, bottom] }, kind) {
  const [x, y, width, height] = [left, top, right - left, bottom - top].map((share) => `${100 * share}%`);
  return h("div.box", { class: kind, css: { left: x, top: y, width, height } },
    h("span", null, `${label} ${percent(probability)}`));
}

/** Earlier boxes keep their labels. One that would cover theirs shows it only when pointed at. */
function thinLabels(boxes) {
  const kept = [];
  for (const label of boxes.querySelectorAll(".box span")) {
    label.style.translate = "";
    const beyond = label.getBoundingClientRect().right - boxes.getBoundingClientRect().right;
    if (beyond > 0) label.style.translate = `${-beyond}px`;
  }
  const labels = [...boxes.querySelectorAll(".box:not(.faint) span")].map((label) => [label, label.getBoundingClientRect()]);
  for (const [label, own] of labels) {
    const covers = (other) => own.left < other.right && other.left < own.right && own.top < other.bottom && other.top < own.bottom;
    if (kept.length < MOST_LABELS && !kept.some(covers)) kept.push(own);
    else label.parentElement.classList.add("faint");
  }
}

export function viewer({ onTime }) {
  let wanted;
  const image = h("img", { alt: "" });
  const boxes = h("div.boxes");
  const frame = h("div.frame", null, image, boxes);
  const [caption, strip] = [h("span.muted.numeric.grow"), h("div.strip")];
  const switcher = toggle("Boxes", true, () => (boxes.hidden = !switcher.input.checked));
  const step = (by) => {
    const picture = wanted.data.pictures[wanted.index + by];
    if (picture) onTime(picture.time);
  };
  const element = h("section.card.viewer", { "aria-label": "Picture" },
    h("div.screen", null, frame),
    h("div.row.nowrap.bar", null,
      iconButton("previous", "Previous picture", () => step(-1)),
      iconButton("next", "Next picture", () => step(1)),
      caption, switcher.element),
    strip);

  // One picture at a time, so that scrubbing never queues requests at the daemon.
  const load = serial(async () => {
    const { tour, data, index, chosen } = wanted;
    const { id, time } = data.pictures[index];
    const next = h("img", { src: pictureUrl(id, { size: 1280 }) });
    const [answer, decoded] = await Promise.allSettled([get(path`/api/pictures/${id}/boxes`), next.decode()]);
    const found = answer.value?.boxes ?? [];
    const picked = chosen?.image === id && chosen.box ? chosen : null;
    image.src = pictureUrl(id, { size: 1280 });
    image.alt = decoded.status === "rejected"
      ? "This picture could not be loaded."
      : [`The view at ${clock(time, tour)}`, ...found.map(({ label }) => label)].join(", ");
    frame.style.setProperty("--shape", next.naturalWidth / next.naturalHeight || 4 / 3);
    const drawn = found.filter(({ box }) => box).sort((a, b) => b.probability - a.probability);
    fill(boxes, picked ? outline(picked, "chosen") : drawn.map((each) => outline(each, each.probability < 0.5 && "faint")));
    thinLabels(boxes);
    const first = Math.max(0, Math.min(index - (STRIP_LENGTH >> 1), data.pictures.length - STRIP_LENGTH));
    const near = data.pictures.slice(first, first + STRIP_LENGTH);
    render(strip, [near, id], () => near.map((each) =>
      button(thumbnail(each.id, null, 200), () => onTime(each.time), {
        "aria-label": `Picture at ${clock(each.time, tour)}`,
        "aria-current": each.id === id,
        "data-key": each.id,
      })));
  });

  function show(tour, data, time, chosen) {
    element.hidden = !data.pictures.length;
    if (element.hidden) return;
    const index = pictureIndexAt(data, time);
    if (wanted?.data === data && wanted.index === index && wanted.chosen === chosen) return;
    wanted = { tour, data, index, chosen };
    caption.textContent = `${index + 1} of ${data.pictures.length}`;
    load();
  }

  return { element, show };
}
