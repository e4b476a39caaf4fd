// Requests to the daemon.

function failure(status, body) {
  if (status === 401) {
    document.getElementById("locked").hidden = false;
    return new Error("Please open the link that the daemon printed.");
  }
  return new Error(body?.error ?? `The daemon answered with status ${status}.`);
}

const UNREACHABLE = "The daemon cannot be reached.";

async function request(url, options) {
  const response = await fetch(url, options).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (!response.ok) throw failure(response.status, await response.json().catch(() => null));
  document.getElementById("locked").hidden = true;
  return response;
}

/** A template tag that escapes each value as one part of an address. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export const get = async (url) => (await request(url)).json();

export async function post(url, body = {}) {
  const isRaw = body instanceof Blob;
  const response = await request(url, {
    method: "POST",
    headers: { "Content-Type": isRaw ? "application/octet-stream" : "application/json" },
    body: isRaw ? body : JSON.stringify(body),
  });
  return response.json();
}

/** The JSON lines that a POST streams back. */
export async function* lines(url) {
  const response = await request(url, { method: "POST" });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const complete = (rest + part.value).split("\n");
    rest = complete.pop();
    for (const line of complete) if (line.trim()) yield JSON.parse(line);
  }
}

/** Not fetch, which cannot report how much has been sent. */
export function put(url, file, onProgress) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("PUT", url);
    sending.responseType = "json";
    sending.setRequestHeader("Content-Type", "application/octet-stream");
    sending.upload.onprogress = (event) => onProgress(event.loaded);
    sending.onerror = () => reject(new Error(UNREACHABLE));
    sending.onload = () =>
      sending.status < 300 ? resolve() : reject(failure(sending.status, sending.response));
    sending.send(file);
  });
}

/** Runs `job` one at a time. Calls made meanwhile share one more run, after `pause` ms. */
export function serial(job, pause = 0) {
  let last = Promise.resolve();
  let waiting = null;
  return () => {
    if (waiting) return waiting;
    waiting = last.then(() => {
      waiting = null;
      return job();
    });
    const rest = () => new Promise((resolve) => setTimeout(resolve, pause));
    last = waiting.then(rest, rest);
    return waiting;
  };
}
