// Mouse, touch and keys on the map, as pans, zooms and taps in pixels.

const ARROWS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };
const ZOOMS = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 };
const TAP_PIXELS = 6;

export function listenForGestures(canvas, { pan, zoom, fit, tap }) {
  const pointers = new Map();
  let travelled = 0;

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    travelled = pointers.size > 1 ? Infinity : 0;
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!pointers.has(pointerId)) return;
    const [oldX, oldY] = pointers.get(pointerId);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    pointers.set(pointerId, [x, y]);
    travelled += Math.hypot(x - oldX, y - oldY);
    pan((x - oldX) / pointers.size, (y - oldY) / pointers.size);
    if (!other) return;
    const spread = (x, y) => Math.max(1, Math.hypot(x - other[0], y - other[1]));
    zoom(spread(x, y) / spread(oldX, oldY), (x + other[0]) / 2, (y + other[1]) / 2);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled < TAP_PIXELS) tap(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0015)), event.offsetX, event.offsetY);
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) pan(...ARROWS[event.key]);
    else if (event.key in ZOOMS) zoom(ZOOMS[event.key]);
    else if (event.key === "0") fit();
    else return;
    event.preventDefault();
  });
}
