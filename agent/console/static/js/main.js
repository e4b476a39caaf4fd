// The shell: routes, the header, and keeping the open view up to date.

import { showAlerts } from "./alerts.js";
import { guarded } from "./dialogs.js";
import { h, icon } from "./dom.js";
import { capital } from "./format.js";
import { graphView } from "./graph/view.js";
import { isBlurred, reblur } from "./pictures.js";
import { plansView } from "./plans.js";
import { recordView } from "./record/view.js";
import { follow, local, state } from "./state.js";
import { talkView } from "./talk/view.js";
import { tourView } from "./tour/view.js";
import { verbalizerView } from "./verbalizer.js";
import { wizardView } from "./wizard.js";

// A view is `{element, update(route)}`. It is made once and then only hidden, so an import or a
// recording goes on while another view is open.
const MAKERS = new Map([
  ["tour", tourView],
  ["talk", talkView],
  ["plans", plansView],
  ["record", recordView],
  ["graph", graphView],
  ["verbalizer", verbalizerView],
  ["wizard", wizardView],
]);

const [main, blur, connection] = ["main", "blur", "connection"].map((id) => document.getElementById(id));
const views = new Map();
const links = new Map([...MAKERS.keys()].map((name) =>
  [name, h("a", { href: `#/${name}` }, icon(name), capital(name))]));

function route() {
  try {
    const [name, ...rest] = location.hash.slice(2).split("/").map(decodeURIComponent);
    if (MAKERS.has(name)) return [name, ...rest];
  } catch {
    // A mistyped address leads to the first view.
  }
  return ["tour"];
}

async function update() {
  if (state.seq === undefined) return;
  showAlerts();
  const [name, ...rest] = route();
  if (!views.has(name)) {
    views.set(name, MAKERS.get(name)());
    main.append(views.get(name).element);
  }
  for (const [each, view] of views) view.element.hidden = each !== name;
  for (const [each, link] of links) link.ariaCurrent = each === name ? "page" : null;
  document.title = `${capital(name)} · tourgraph`;
  blur.checked = isBlurred();
  blur.disabled = state.blur;
  await views.get(name).update(rest);
}

document.getElementById("views").append(...links.values());
document.getElementById("skip").addEventListener("click", () => main.focus());
blur.addEventListener("change", () => {
  local.blur = blur.checked;
  localStorage.setItem("blur", blur.checked);
  reblur();
});
addEventListener("hashchange", () => {
  scrollTo(0, 0);
  guarded(update)();
});
follow({
  onChange: guarded(update),
  onConnection(status) {
    connection.textContent = connection.dataset.status = status;
  },
});
