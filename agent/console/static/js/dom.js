// Building elements. Strings always become text nodes, so user text cannot turn into markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "css") {
      for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    } else if (name.startsWith("aria-") || (value !== false && value != null)) {
      element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
    }
  }
  element.append(...present(children));
  return element;
}

/** `h("p.muted", {title}, "text")`: a tag with classes, its attributes, and its children. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = build(document.createElement(tag), attributes, children);
  element.classList.add(...classes);
  return element;
}

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces the children. Keyboard focus returns to the same `data-key`, or else to `parent`. */
export function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...present(children));
  if (!key) return;
  const successor = parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!successor && !parent.hasAttribute("tabindex")) parent.tabIndex = -1;
  (successor ?? parent).focus({ preventScroll: true });
}

const shown = new WeakMap();

/** Rebuilds only when `data` differs from last time, so live updates do not disturb a reader. */
export function render(parent, data, children) {
  const signature = JSON.stringify(data);
  if (shown.get(parent) === signature) return;
  shown.set(parent, signature);
  fill(parent, children());
}

const ICONS = {
  tour: "M9 4 3 6v14l6-2 6 2 6-2V4l-6 2zM9 4v14M15 6v14",
  talk: "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-8l-5 4v-4H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z",
  plans: "M4 6l1.5 1.5L8 5M4 12l1.5 1.5L8 11M5 18h2M12 6h8M12 12h8M12 18h8",
  record: "M3 7h4l2-3h6l2 3h4v13H3zM12 9.5a3.5 3.5 0 1 0 .01 0",
  graph: "M6 4a2 2 0 1 0 .01 0M18 7a2 2 0 1 0 .01 0M10 16a2 2 0 1 0 .01 0M8 6.5l8 2M6.5 8l3 8M16.7 10.5l-5.4 6",
  verbalizer: "M4 6h16M4 11h16M4 16h10",
  wizard: "M4 20 15 9M13 7l4 4M18 3v3M16.5 4.5h3M20 12v3M18.5 13.5h3M9 4v3M7.5 5.5h3",
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3",
  search: "M11 4a7 7 0 1 0 .01 0M16 16l5 5",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  close: "M6 6l12 12M18 6 6 18",
  previous: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const iconButton = (name, label, onclick, attributes) =>
  button(icon(name), onclick, { class: "square", "aria-label": label, title: label, ...attributes });

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export function toggle(label, checked, onchange = () => {}) {
  const input = h("input", { type: "checkbox", role: "switch", checked, onchange });
  return { input, element: h("label.switch", null, input, label) };
}

/** Sets a chooser's `[value, label]` pairs, and keeps the choice if it is still there. */
export function setOptions(select, pairs, value = select.value) {
  render(select, pairs, () => pairs.map(([value, label]) => h("option", { value }, label)));
  if (pairs.some(([each]) => String(each) === String(value))) select.value = value;
}

export const empty = (symbol, title, ...rest) =>
  h("div.empty", null, icon(symbol), h("h2", null, title), rest);

export const card = (title, ...children) =>
  h("section.card.padded", null, h("h2", null, title), children);

export const heading = (title, text) =>
  h("div.heading", null, h("h1", null, title), h("p.muted", null, text));

export const facts = (pairs) =>
  h("dl.facts", null, pairs.map(([name, value]) =>
    value != null && value !== "" && [h("dt", null, name), h("dd", null, value)]));

export const table = (label, columns, rows) =>
  h("div.scroller", { tabindex: 0, role: "region", "aria-label": label },
    h("table", null,
      h("thead", null, h("tr", null, columns.map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", null, rows.map((row) => h("tr", null, row.map((cell) => h("td", null, cell)))))));
