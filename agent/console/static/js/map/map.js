// The map: a canvas, where it looks, and what is on it.

import { h, iconButton } from "../dom.js";
import { visitAt } from "../tour/data.js";
import { listenForGestures } from "./gestures.js";
import { boundsOf, Line, Shape } from "./lines.js";
import { Painter } from "./painter.js";

const REACH_PIXELS = 14;

/** `x` and `y` are the metres at the centre, and `scale` is pixels a metre. */
class Camera {
  x = 0;
  y = 0;
  scale = 20;
  width = 0;
  height = 0;
  toScreen = (x, y) => [this.width / 2 + (x - this.x) * this.scale, this.height / 2 - (y - this.y) * this.scale];
  toWorld = (x, y) => [this.x + (x - this.width / 2) / this.scale, this.y - (y - this.height / 2) / this.scale];
}

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const names = ["text", "muted", "faint", "grid", "surface", "accent", "font"];
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
}

export class TourMap {
  camera = new Camera();
  theme = readTheme();
  /** Until someone moves the map, it keeps the whole of a growing tour in sight. */
  isFitting = true;

  constructor({ layers, onObject = () => {}, onTime = () => {}, onSpot = () => {} }) {
    Object.assign(this, { onObject, onTime, onSpot, scene: { layers, marks: [] } });
    this.canvas = h("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": "Map. Arrow keys move it, plus and minus zoom, and 0 shows it all.",
    });
    this.element = h("div.map", null, this.canvas,
      h("div.map-buttons", null,
        iconButton("plus", "Zoom in", () => this.zoom(1.5)),
        iconButton("minus", "Zoom out", () => this.zoom(1 / 1.5)),
        iconButton("fit", "Fit the tour", this.fit)));
    listenForGestures(this.canvas, this);
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.theme = readTheme();
      this.redraw();
    });
  }

  setData(data) {
    if (data === this.scene.data) return;
    if (data.id !== this.scene.data?.id) this.isFitting = true;
    const simplified = new Shape();
    for (const [x1, y1, x2, y2] of data.simplified) {
      simplified.moveTo(x1, y1);
      simplified.lineTo(x2, y2);
    }
    this.show({
      data,
      simplified,
      places: data.places,
      raw: new Line(data.path, 3),
      corrected: new Line(data.path, 1, (time) => data.colour(visitAt(data, time)?.place)),
      objects: data.objects.filter(({ x }) => x != null).sort((a, b) => b.probability - a.probability),
    });
  }

  show(changes) {
    Object.assign(this.scene, changes);
    this.redraw();
  }

  fit = () => {
    this.isFitting = true;
    this.redraw();
  };

  pan = (right, down) => this.centre(this.camera.x - right / this.camera.scale, this.camera.y + down / this.camera.scale);

  zoom = (factor, x = this.camera.width / 2, y = this.camera.height / 2) => {
    const [worldX, worldY] = this.camera.toWorld(x, y);
    this.camera.scale = Math.min(2000, Math.max(0.01, this.camera.scale * factor));
    const [newX, newY] = this.camera.toScreen(worldX, worldY);
    this.pan(x - newX, y - newY);
  };

  tap = (x, y) => {
    const [worldX, worldY] = this.camera.toWorld(x, y);
    this.onSpot(worldX, worldY);
    const nearest = (items, pointOf) => {
      let [best, least] = [null, REACH_PIXELS / this.camera.scale];
      for (const item of items) {
        const [itemX, itemY] = pointOf(item);
        const distance = Math.hypot(itemX - worldX, itemY - worldY);
        if (distance < least) [best, least] = [item, distance];
      }
      return best;
    };
    const object = this.scene.layers.objects && nearest(this.scene.objects, ({ x, y }) => [x, y]);
    if (object) return this.onObject(object);
    const row = nearest(this.scene.data.path, (row) => [row[1], row[2]]);
    if (row) this.onTime(row[0]);
  };

  centre(x, y) {
    Object.assign(this.camera, { x, y });
    this.isFitting = false;
    this.redraw();
  }

  /** Moves only if the point is out of sight. */
  reveal({ x, y }) {
    if (x == null) return;
    const [left, top] = this.camera.toScreen(x, y);
    if (left < 20 || top < 20 || left > this.camera.width - 20 || top > this.camera.height - 20) this.centre(x, y);
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.#draw();
    });
  }

  #draw() {
    const { canvas, camera, scene } = this;
    Object.assign(camera, { width: canvas.clientWidth, height: canvas.clientHeight, ratio: devicePixelRatio });
    if (!camera.width || !camera.height || !scene.data?.path.length) return;
    const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * camera.ratio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (this.isFitting) this.#frameAll();
    new Painter(canvas.getContext("2d"), camera, this.theme).paint(scene);
  }

  #frameAll() {
    const { camera, scene: { layers, raw, corrected, objects, marks } } = this;
    const things = [...(layers.objects ? objects : []), ...marks].filter(({ x }) => x != null);
    const [left, bottom, right, top] = boundsOf([
      ...corrected.corners, ...(layers.raw ? raw.corners : []), ...things.map(({ x, y }) => [x, y]),
    ]);
    const scaleFor = (pixels, metres) => Math.max(pixels - 110, pixels * 0.72) / Math.max(metres, 2);
    camera.scale = Math.min(scaleFor(camera.width, right - left), scaleFor(camera.height, top - bottom));
    Object.assign(camera, { x: (left + right) / 2, y: (bottom + top) / 2 });
  }
}
