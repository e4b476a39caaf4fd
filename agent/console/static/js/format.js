// Numbers and times as people read them.

const two = (number) => String(number).padStart(2, "0");

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (probability) => `${Math.round(probability * 100)}%`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const tourName = (tour) => `${tour.number}. ${tour.name || "Tour"}`;

/** The time of day where the tour was, or the time from its start if it had no clock. */
export function clock(time, tour) {
  if (tour?.utc_offset != null) {
    const change = tour.clock_changes?.findLast(([elapsed]) => tour.start + elapsed <= time);
    return new Date((time + (change?.[1] ?? tour.utc_offset)) * 1000).toISOString().slice(11, 19);
  }
  const seconds = Math.max(0, Math.round(time - (tour?.start ?? time)));
  return `${Math.floor(seconds / 60)}:${two(seconds % 60)}`;
}

export function day(tour) {
  if (tour.utc_offset == null) return null;
  const date = new Date((tour.start + tour.utc_offset) * 1000);
  return date.toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
}

export const moment = (time) =>
  new Date(time * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const timeOfDay = (time) => new Date(time * 1000).toLocaleTimeString("en-GB");

export function duration(exact) {
  const seconds = Math.round(exact);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ""}`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

export const latency = (seconds) =>
  seconds < 1 ? `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms` : `${seconds.toFixed(1)} s`;

export const bytes = (size) =>
  size >= 1e9 ? `${+(size / 1e9).toFixed(1)} GB` : `${+(size / 1e6).toFixed(1)} MB`;
