// What the daemon last said about itself, kept fresh by its event stream.

import { get, serial } from "./api.js";

const FEED_LENGTH = 100;

export const state = { tours: [], proposals: [], parameters: {}, choices: {}, blur: false };

/** The latest changes, newest first. */
export const feed = [];

/** `erasures` counts the times that things went away, after which appending is not enough. */
export const local = { blur: localStorage.getItem("blur") === "true", erasures: 0 };

let listeners;
let stream;
let retry;

export const refresh = serial(async () => {
  Object.assign(state, await get("/api/state"));
  await listeners.onChange();
});

// A failure here shows in the connection indicator, when the stream breaks too.
const refreshSoon = serial(() => refresh().catch(console.warn), 1000);

function hangUp() {
  stream?.close();
  clearTimeout(retry);
}

function reconnectLater() {
  hangUp();
  listeners.onConnection("Offline");
  local.erasures += 1;
  retry = setTimeout(connect, 2000);
}

async function connect() {
  try {
    await refresh();
  } catch (error) {
    console.warn(error);
    return reconnectLater();
  }
  hangUp();
  stream = new EventSource(`/api/events?after=${state.seq}`);
  stream.onopen = () => listeners.onConnection("Live");
  stream.onerror = reconnectLater;
  stream.onmessage = ({ data }) => {
    const change = JSON.parse(data);
    if (change.nodes.some((node) => node.retracted && ["image", "position"].includes(node.type))) {
      local.erasures += 1;
    }
    feed.unshift(change);
    feed.splice(FEED_LENGTH);
    refreshSoon();
  };
}

export function follow(given) {
  listeners = given;
  // Browsers allow six connections to a host, so tabs in the background give theirs up.
  document.addEventListener("visibilitychange", () => (document.hidden ? hangUp() : connect()));
  connect();
}
