// What the daemon last said about itself, kept fresh by its event stream.

import { get, serial } from "./api.js";

const FEED_LENGTH = 100;

export const state = { tours: [], proposals: [], alerts: [], parameters: {}, choices: {}, blur: false };

/** The latest changes, newest first. */
export const feed = [];

/** `outages` counts lost connections. After one, the daemon may be serving another store. */
export const local = { blur: localStorage.getItem("blur") === "true", outages: 0 };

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
  local.outages += 1;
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
  stream = new EventSource(`/api/events?after=${state.seq}&most=4`);
  stream.onopen = () => listeners.onConnection("Live");
  stream.onerror = reconnectLater;
  stream.onmessage = ({ data }) => {
    feed.unshift(JSON.parse(data));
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
