// A banner for each emergency that someone has told the robot of, until it is dismissed.

import { path, post } from "./api.js";
import { guarded } from "./dialogs.js";
import { button, h, render } from "./dom.js";
import { moment } from "./format.js";
import { refresh, state } from "./state.js";

const KINDS = {
  fire: "Someone reported fire, smoke or gas.",
  injury: "Someone is reported hurt or ill.",
  lost_child: "A child or a helpless person is reported lost.",
  self_harm: "Someone may harm themselves.",
  danger: "Someone called for help.",
};

const dismiss = guarded(async (id) => {
  await post(path`/api/alerts/${id}/dismiss`);
  await refresh();
});

export function showAlerts() {
  render(document.getElementById("alerts"), state.alerts, () => state.alerts.map(({ id, kind, time }) =>
    h("div.row", null,
      h("p.grow", null, h("strong", null, KINDS[kind] ?? KINDS.danger), ` ${moment(time)}. The robot has called nobody.`),
      button("Dismiss", () => dismiss(id), { "data-key": id }))));
}
