// Recording a tour with this device's camera.

import { path, post } from "../api.js";
import { guarded } from "../dialogs.js";
import { button, card, field, fill, h, icon } from "../dom.js";
import { count } from "../format.js";
import { refresh } from "../state.js";

const INTERVAL_MS = 1500;
const LONGEST_SIDE = 1280;
const TITLE = "Walk with the camera";
const CAMERA_FAULTS = {
  NotAllowedError: "The browser was not allowed to use the camera.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "Another program is using the camera.",
};

const openCamera = () =>
  navigator.mediaDevices
    .getUserMedia({ video: { facingMode: "environment", width: { ideal: LONGEST_SIDE } } })
    .catch((error) => Promise.reject(new Error(CAMERA_FAULTS[error.name] ?? error.message)));

function snapshot(video) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
  const canvas = h("canvas", { width: Math.round(video.videoWidth * scale), height: Math.round(video.videoHeight * scale) });
  canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/jpeg", 0.85).split(",")[1];
}

const form = (action, ...children) =>
  h("form.row.bottom", {
    onsubmit: guarded((event) => {
      event.preventDefault();
      return action();
    }),
  }, children);

const insecureCard = () =>
  card(TITLE, h("div.drop", null, icon("record"),
    h("strong", null, "Browsers give the camera only to secure pages"),
    h("p.muted", null, "Start the daemon like this, and open the https link that it prints."),
    h("code", null, "tourgraph serve --host 0.0.0.0")));

export function walkCard() {
  if (!isSecureContext) return insecureCard();
  let walk = null;
  const video = Object.assign(h("video", { playsinline: true, autoplay: true, "aria-label": "Camera" }), { muted: true });
  const [tally, rooms, status] = [h("span.tally.numeric"), h("div.row", { "aria-live": "polite" }), h("div.row", { role: "status" })];
  const [name, room] = [h("input", { placeholder: "Second floor" }), h("input", { placeholder: "Kitchen", required: true })];
  const observe = (body) => post(path`/api/tours/${walk.id}/observations`, body);
  const warn = (event) => event.preventDefault();

  function capture() {
    // A slow daemon gets fewer pictures, not a queue. A hidden page has only a stale frame.
    if (walk.sending || !video.videoWidth || document.hidden) return;
    walk.sending = observe({ image: snapshot(video) })
      .then(() => {
        tally.textContent = `Recording · ${count(++walk.pictures, "picture")}`;
        fill(status);
      }, (error) => fill(status, h("p.notice.bad.grow", null, error.message)))
      .finally(() => (walk.sending = null));
  }

  function closeCamera() {
    for (const track of video.srcObject?.getTracks() ?? []) track.stop();
    video.srcObject = null;
  }

  async function start() {
    startButton.disabled = true;
    try {
      video.srcObject = await openCamera();
      const { id } = await post("/api/tours", { name: name.value.trim() || "Camera walk" });
      walk = { id, pictures: 0, timer: setInterval(capture, INTERVAL_MS) };
    } finally {
      startButton.disabled = false;
      if (!walk) closeCamera();
    }
    // A phone that locks its screen stops its camera.
    walk.awake = navigator.wakeLock?.request().catch(() => null);
    addEventListener("beforeunload", warn);
    tally.textContent = "Recording";
    fill(rooms);
    fill(status);
    [before.hidden, during.hidden] = [true, false];
    room.focus();
  }

  async function nameRoom() {
    const place = room.value.trim();
    if (!place) return;
    await observe({ place });
    room.value = "";
    rooms.append(h("span.tag", null, place));
  }

  async function end() {
    endButton.disabled = true;
    clearInterval(walk.timer);
    closeCamera();
    await walk.sending;
    await post(path`/api/tours/${walk.id}/end`).finally(() => (endButton.disabled = false));
    walk.awake?.then((lock) => lock?.release());
    removeEventListener("beforeunload", warn);
    const link = h("a.button", { href: path`#/tour/${walk.id}` }, "Open the tour");
    walk = null;
    [before.hidden, during.hidden] = [false, true];
    await refresh();
    fill(status, h("strong.grow", null, "The tour is saved."), link);
    link.focus();
  }

  // A tour left open by a closed tab would be under way for ever.
  addEventListener("pagehide", () => walk && fetch(path`/api/tours/${walk.id}/end`, { method: "POST", keepalive: true }));

  const startButton = h("button.primary", null, "Start recording");
  const endButton = button("End the tour", guarded(end), { class: "danger" });
  const before = h("div.stack", null,
    h("div.drop.plain", null, icon("record"),
      h("strong", null, "Walk slowly, and name each room"),
      h("p.muted", null, "A picture is taken every 1.5 seconds.")),
    form(start, field("Name of the tour", name), startButton));
  const during = h("div.stack", { hidden: true },
    h("div.camera", null, video, tally),
    form(nameRoom, field("This room is", room), h("button.primary", null, "Name the room")),
    rooms, endButton);
  return card(TITLE, before, during, status);
}
