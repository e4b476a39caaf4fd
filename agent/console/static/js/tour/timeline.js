// The visits along a slider.

import { button, h, render } from "../dom.js";
import { clock } from "../format.js";
import { visitAt } from "./data.js";

const KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

export function timeline({ onTime, onName }) {
  let start = 0;
  const slider = h("input", {
    type: "range",
    step: "any",
    "aria-label": "Time in the tour",
    oninput: () => onTime(start + slider.valueAsNumber),
    onkeydown(event) {
      if (!(event.key in KEYS)) return;
      // The browser's own step, a hundredth, skips too much of a long tour.
      event.preventDefault();
      slider.valueAsNumber += KEYS[event.key] * Math.min(2, slider.max / 100);
      onTime(start + slider.valueAsNumber);
    },
  });
  const [bands, now, where, ends] = [h("div.bands"), h("strong.numeric"), h("span.clip.grow"), h("div.ends.numeric")];
  const element = h("section.card.timeline", { "aria-label": "Timeline" },
    h("div.row.nowrap", null, now, where, button("Name a place here", onName, { class: "quiet small" })),
    h("div.track", null, bands, slider),
    ends);

  function show(tour, data, end, time) {
    start = tour.start;
    const length = Math.max(end - start, 0.001);
    const share = (seconds) => `${(100 * seconds) / length}%`;
    slider.max = length;
    slider.value = time - start;
    now.textContent = clock(time, tour);
    where.textContent = visitAt(data, time)?.name ?? "Unnamed place";
    slider.ariaValueText = `${now.textContent}, ${where.textContent}`;
    render(ends, [start, end], () => [start, end].map((each) => h("span", null, clock(each, tour))));
    render(bands, [data.id, data.seq, end], () => data.visits.map((visit) =>
      h("div.band", {
        "aria-hidden": true,
        css: {
          left: share(visit.start - start),
          width: share((visit.end ?? end) - visit.start),
          "--colour": data.colour(visit.place),
        },
      }, h("span.clip", null, visit.name))));
  }

  return { element, show };
}
