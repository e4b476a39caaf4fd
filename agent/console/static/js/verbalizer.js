// The Verbalizer view: the graph as text, under each choice of parameters.

import { post, serial } from "./api.js";
import { guarded } from "./dialogs.js";
import { button, card, empty, field, h, heading, render, setOptions, toggle } from "./dom.js";
import { capital, count, tourName } from "./format.js";
import { refresh, state } from "./state.js";

const LABELS = {
  self_reference: "The robot calls itself",
  discourse_markers: "Discourse markers",
  distance: "Distances",
  rotation_angle: "Angles of turns",
  low_probability: "Doubtful things",
  time: "Times",
  total_turns: "Number of turns",
};

export function verbalizerView() {
  const parameters = { ...state.parameters };
  const [output, size] = [h("div.prose"), h("span.muted.numeric", { role: "status" })];
  let text = "";

  const reload = guarded(serial(async () => {
    use.disabled = names.every((name) => String(parameters[name]) === String(state.parameters[name]));
    const triples = asTriples.input.checked;
    ({ text } = await post("/api/verbalize", { parameters, triples, tour: tours.value || undefined }));
    size.textContent = count(text.split(/\s+/).filter(Boolean).length, "word");
    render(output, [text, triples], () => {
      if (!text.trim()) return empty("verbalizer", "Nothing to tell yet", h("a", { href: "#/record" }, "Record a tour"));
      return triples ? h("pre", null, text) : text.split("\n").filter(Boolean).map((line) => h("p", null, line));
    });
  }));

  function control(name) {
    const label = LABELS[name] ?? capital(name.replaceAll("_", " "));
    const set = (value) => {
      parameters[name] = value;
      reload();
    };
    if (typeof parameters[name] === "boolean") {
      return toggle(label, parameters[name], ({ target }) => set(target.checked)).element;
    }
    const select = h("select", { onchange: () => set(select.value) });
    setOptions(select, state.choices[name].map((value) => [value, value]), parameters[name]);
    return field(label, select);
  }

  const tours = h("select", { onchange: reload });
  const asTriples = toggle("As triples", false, reload);
  const copy = navigator.clipboard && button("Copy", guarded(() => navigator.clipboard.writeText(text)), { class: "small" });
  const use = button("Use for answers", guarded(async () => {
    await post("/api/setup", { parameters });
    await refresh();
  }));
  const isSwitch = (name) => typeof parameters[name] === "boolean";
  const names = Object.keys(parameters).sort((a, b) => isSwitch(a) - isSwitch(b));
  const element = h("div.page", null,
    heading("Verbalizer", "The graph as text: what a language model reads in the modes verbal and triples."),
    h("div.sidebar-layout", null,
      card("Parameters", field("Tour", tours), names.map(control), use),
      h("section.card.padded", null, h("div.row", null, h("h2", null, "Text"), size, h("span.grow"), asTriples.element, copy), output)));

  function update() {
    setOptions(tours, [["", "All tours"], ...state.tours.map((tour) => [tour.id, tourName(tour)])]);
    return reload();
  }

  return { element, update };
}
