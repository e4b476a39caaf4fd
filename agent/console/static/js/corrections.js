// What a person can change in the memory.

import { post } from "./api.js";
import { guarded, inquire, toast } from "./dialogs.js";
import { h } from "./dom.js";
import { clock } from "./format.js";
import { refresh } from "./state.js";

async function apply(url, body, message) {
  await post(url, body);
  toast(message);
  await refresh();
  return true;
}

const askName = (title, action, value) =>
  inquire({ title, action, label: "Name", control: h("input", { value, required: true }) });

export const rename = guarded(async (place) => {
  const name = await askName(`Rename “${place.name}”`, "Rename", place.name);
  if (name) await apply("/api/places/rename", { place: place.id, name }, `Renamed to “${name}”.`);
});

export const nameAt = guarded(async (tour, time) => {
  const name = await askName(`Name the place entered at ${clock(time, tour)}`, "Save");
  const at = Math.max(0, time - tour.start);
  if (name) await apply("/api/name", { name, at, tour: tour.number }, `Named “${name}”.`);
});

export const merge = guarded(async (place, places) => {
  const others = places.filter((other) => other.id !== place.id);
  const into = await inquire({
    title: `Merge “${place.name}”`,
    text: "The two will count as one place. You can undo this.",
    label: "Into",
    control: h("select", null, others.map(({ id, name }) => h("option", { value: id }, name))),
    action: "Merge",
  });
  if (into) await apply("/api/places/merge", { place: place.id, into }, "Merged.");
});

export const unmerge = guarded((place) =>
  apply("/api/places/unmerge", { place: place.id }, `“${place.name}” is its own place again.`));

export const reject = guarded(async (thing) =>
  (await inquire({
    title: `Reject “${thing.label}”?`,
    text: "The robot will no longer say that it saw this.",
    action: "Reject",
    isDangerous: true,
  })) && apply("/api/objects/reject", { id: thing.id }, `Rejected “${thing.label}”.`));

export const decide = guarded((proposal, approve) =>
  apply("/api/decide", { proposal: proposal.id, approve }, approve ? "Approved." : "Rejected."));

/** `what` is `{tour}`, `{place}` or `{conversation}`. */
export const forget = guarded(async (what, name) => {
  const { names } = await post("/api/forget", { ...what, dry_run: true });
  return (await inquire({
    title: `Forget “${name}”?`,
    text: "This erases it for good, with its pictures and all that was derived from it.",
    items: names,
    action: "Forget",
    isDangerous: true,
  })) && apply("/api/forget", what, `Forgot “${name}”.`);
});
