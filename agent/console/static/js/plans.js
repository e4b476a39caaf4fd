// The Plans view: what the robot was told to do, how far it got, and its route on the map.

import { get, path, post, serial } from "./api.js";
import { guarded } from "./dialogs.js";
import { button, empty, h, render } from "./dom.js";
import { capital, moment } from "./format.js";
import { TourMap } from "./map/map.js";
import { state } from "./state.js";
import { loadTour } from "./tour/data.js";

const CONVERSATION = "console-plans";
const POLL = 1000;

function stepList({ steps, position, state }) {
  const standing = (index) => (state === "done" || index < position ? "past" : state === "running" && index === position ? "now" : "");
  return steps.length > 0 && h("ol.steps", null, steps.map((text, index) =>
    h("li", { class: standing(index), "aria-current": standing(index) === "now" ? "step" : "false" }, capital(text))));
}

const actionRow = ({ id, text, by, result, reason }) =>
  h("li", null,
    h("a", { href: path`#/graph/node/${id}`, "data-key": id }, capital(text)),
    h("span.muted", null, ` (${by}): ${result ?? "under way"}. ${reason ?? ""}`));

export function plansView() {
  let [plans, chosen, here, tour] = [[], null, null, null];
  /** While the robot is being placed: nothing yet, or the spot that was clicked first. */
  let placing = null;

  const [list, status, where] = [h("div.stack"), h("p", { role: "status" }), h("p.muted.grow", { role: "status" })];
  const input = h("input.grow", { "aria-label": "Command", placeholder: "Take me to the kitchen", autocomplete: "off" });
  const map = new TourMap({ layers: { corrected: true, places: true }, onSpot: (x, y) => placing && place(x, y) });
  const placeButton = button("Place the robot", () => {
    placing = placing ? null : {};
    draw();
  }, { class: "small" });
  const mapCard = h("section.card.map-card", { "aria-label": "Map" }, map.element, h("div.row.legend", null, where, placeButton));

  const place = guarded(async (x, y) => {
    const spot = placing;
    placing = spot.x == null ? { x, y } : null;
    draw();
    if (placing) return;
    await post("/api/whereabouts", { tour, ...spot, heading: Math.atan2(y - spot.y, x - spot.x) });
    await reload();
  });

  const say = guarded(async (text, conversation = plans.find((plan) => plan.state === "running")?.conversation ?? CONVERSATION) => {
    if (!text) return;
    [input.value, status.textContent] = ["", "Thinking…"];
    try {
      const reply = await post("/api/ask", { text, conversation, mode: "grounded", speak: state.robot });
      [status.textContent, chosen] = [reply.text, null];
    } catch (error) {
      [input.value, status.textContent] = [input.value || text, ""];
      throw error;
    }
    await reload();
  });

  // The first request halts the wheels at once; the word then ends the plans.
  const stop = guarded(() => post("/api/stop").then(() => say("Stop")));

  function planCard(plan) {
    const isRunning = plan.state === "running";
    const choose = () => {
      chosen = plan.id;
      reload();
    };
    return h("article.card.padded", null,
      h("div.row", null, h("h2.grow", null, capital(plan.aim)), h("span.tag", { class: isRunning ? "good" : "" }, capital(plan.state))),
      h("p.muted", null, [moment(plan.time), plan.module, plan.planner].filter(Boolean).join(" · ")),
      stepList(plan),
      isRunning && plan.said && h("blockquote", null, plan.said),
      plan.actions.length > 0 && [h("h3", null, "Actions"), h("ul", null, plan.actions.map(actionRow))],
      h("div.row", null,
        isRunning && ["Yes", "No"].map((word) => button(word, () => say(word, plan.conversation), { class: "small", "data-key": plan.id + word })),
        plan.route && button("Show route", choose, { class: "quiet small", "data-key": plan.id }),
        h("a", { href: path`#/talk/${plan.conversation}` }, "Conversation")));
  }

  const shownRoute = () => (plans.find(({ id }) => id === chosen) ?? plans[0])?.route;

  function draw() {
    const isHere = here?.tour === tour && here.is_known && here.x != null;
    const place = map.scene.places?.find(({ id }) => id === here?.place)?.name;
    const route = shownRoute();
    map.show({ route: route?.tour === tour ? route.points : null, robot: placing?.x != null ? placing : isHere ? here : null });
    placeButton.textContent = placing ? "Cancel" : "Place the robot";
    if (placing) where.textContent = placing.x == null ? "Click where the robot stands." : "Now click a spot that it faces.";
    else where.textContent = here?.is_known ? `The robot's place: ${place ?? "unnamed"}` : "The robot does not know where it is.";
    render(list, plans, () => plans.length
      ? plans.map(planCard)
      : empty("plans", "No plan yet", h("p", null, "Give a task, a destination or directions.")));
  }

  const reload = serial(async () => {
    [{ plans }, { whereabouts: here }] = await Promise.all([get("/api/plans"), get("/api/whereabouts")]);
    const wanted = [shownRoute()?.tour, here?.tour].find((id) => state.tours.some((each) => each.id === id));
    const data = wanted && (await loadTour(wanted));
    tour = wanted;
    mapCard.hidden = !data?.path.length;
    if (data) map.setData(data);
    draw();
  });

  function onsubmit(event) {
    event.preventDefault();
    say(input.value.trim());
  }

  const element = h("div.plans", null,
    h("h1.unseen", null, "Plans"),
    h("div.stack", null,
      h("form.card.padded", { onsubmit },
        h("div.row.nowrap", null, input, h("button.primary", null, "Send"), button("Stop", stop, { class: "danger" })),
        status),
      list),
    mapCard);

  // The robot's pose changes between two changes of the graph.
  setInterval(() => element.hidden || document.hidden || !state.robot || reload().catch(console.warn), POLL);

  return { element, update: reload };
}
