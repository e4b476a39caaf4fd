// One frame of the map.

import { Shape } from "./lines.js";

const MOST_LABELS = 60;
const LONGEST_LABEL = 28;

/** A round number of metres that is at least `pixels` long. */
function roundLength(pixels, scale) {
  const power = 10 ** Math.floor(Math.log10(pixels / scale));
  return +([1, 2, 5, 10].find((step) => step * power * scale >= pixels) * power).toPrecision(1);
}

export class Painter {
  constructor(context, camera, theme) {
    Object.assign(this, { context, camera, theme, taken: [] });
  }

  paint({ data, raw, corrected, simplified, places, objects, layers, marks, position, route, robot }) {
    const { context, camera, theme } = this;
    context.setTransform(camera.ratio, 0, 0, camera.ratio, 0, 0);
    context.clearRect(0, 0, camera.width, camera.height);
    context.textBaseline = "middle";
    context.lineJoin = context.lineCap = "round";
    const metres = roundLength(56, camera.scale);
    this.grid(metres);

    context.save();
    const visible = [...camera.toWorld(-4, camera.height + 4), ...camera.toWorld(camera.width + 4, -4)];
    const pen = (colour, pixels) => Object.assign(context, { strokeStyle: colour, lineWidth: pixels / camera.scale });
    if (layers.raw) raw.stroke(pen(theme.faint, 1), camera, visible);
    if (layers.simplified) simplified.stroke(pen(theme.text, 1), camera);
    context.globalAlpha = route ? 0.3 : 1;
    if (layers.corrected) corrected.stroke(pen(theme.accent, 3.5), camera, visible);
    context.globalAlpha = 1;
    if (route) {
      const shape = new Shape();
      for (const point of route) shape.lineTo(...point);
      shape.stroke(pen(theme.text, 4), camera);
    }
    context.restore();

    const onScreen = (things) => things
      .filter(({ x }) => x != null)
      .map((thing) => [thing, camera.toScreen(thing.x, thing.y)])
      .filter(([, [x, y]]) => x > 0 && y > 0 && x < camera.width && y < camera.height);
    const [named, things] = [onScreen(layers.places ? places : []), onScreen(layers.objects ? objects : [])];
    const marked = onScreen(marks);
    for (const [thing, point] of things) {
      const colour = data.colour(thing.place);
      context.globalAlpha = thing.probability < 0.5 ? 0.45 : 1;
      this.dot(point, 3.5, ...(thing.is_located ? [colour, theme.surface] : [theme.surface, colour]));
    }
    context.globalAlpha = 1;
    if (position) {
      const point = camera.toScreen(position[1], position[2]);
      this.dot(point, 13, `${theme.text}22`);
      this.dot(point, 6.5, theme.text, theme.surface);
      this.reserve(point, 8);
    }
    if (route?.length) {
      this.dot(camera.toScreen(...route[0]), 5, theme.surface, theme.text);
      this.dot(camera.toScreen(...route.at(-1)), 7, theme.text, theme.surface);
    }
    if (robot) this.robot(camera.toScreen(robot.x, robot.y), robot.heading);
    for (const [mark, point] of marked) {
      this.dot(point, 10, theme.accent, theme.surface);
      this.reserve(point, 10);
      if (mark.number) this.text(mark.number, point, 600, theme.surface);
      else this.dot(point, 3, theme.surface);
    }
    this.scaleBar(metres);

    // The most important labels are placed first.
    for (const [mark, point] of marked) if (!mark.number) this.label(mark.label, point, theme.accent, 14);
    for (const [place, point] of named.slice(0, MOST_LABELS)) this.label(place.name, point, data.colour(place.id), 12);
    for (const [, point] of things.slice(0, 3 * MOST_LABELS)) this.reserve(point, 3);
    for (const [thing, point] of things.slice(0, MOST_LABELS)) {
      if (!marks.some(({ id }) => id === thing.id)) this.label(thing.label, point, null, 5, layers.corrected && corrected);
    }
  }

  grid(metres) {
    const { context, camera } = this;
    const step = metres * camera.scale;
    const [originX, originY] = camera.toScreen(0, 0);
    context.fillStyle = this.theme.grid;
    for (let x = originX % step; x < camera.width; x += step) context.fillRect(Math.round(x), 0, 1, camera.height);
    for (let y = originY % step; y < camera.height; y += step) context.fillRect(0, Math.round(y), camera.width, 1);
  }

  scaleBar(metres) {
    const { context, camera, theme } = this;
    const [length, y] = [Math.round(metres * camera.scale), camera.height - 16];
    context.fillStyle = theme.muted;
    context.fillRect(16, y, length, 1);
    for (const x of [16, 15 + length]) context.fillRect(x, y - 4, 1, 4);
    this.text(`${metres} m`, [16 + length / 2, y - 9], 400, theme.muted);
    this.taken.push([0, y - 18, length + 20, 34], [camera.width - 56, 0, 56, 130]);
  }

  dot([x, y], radius, fill, outline) {
    const context = Object.assign(this.context, { fillStyle: fill, lineWidth: 1.5 });
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    if (outline) Object.assign(context, { strokeStyle: outline }).stroke();
  }

  robot([x, y], heading) {
    const { context, theme } = this;
    if (heading != null) {
      context.fillStyle = theme.accent;
      context.beginPath();
      for (const [turn, length] of [[0, 20], [0.9, 8], [-0.9, 8]]) {
        context.lineTo(x + length * Math.cos(heading + turn), y - length * Math.sin(heading + turn));
      }
      context.fill();
    }
    this.dot([x, y], 8, theme.accent, theme.surface);
    this.reserve([x, y], 10);
  }

  text(text, [x, y], weight, colour) {
    const font = `${weight} 12px ${this.theme.font}`;
    Object.assign(this.context, { font, fillStyle: colour, textAlign: "center" }).fillText(text, x, y + 0.5);
  }

  reserve([x, y], radius) {
    this.taken.push([x - radius, y - radius, 2 * radius, 2 * radius]);
  }

  /** Goes on the first side that is free and off `line`, or is left out. A colour gives it a frame. */
  label(whole, [x, y], colour, gap, line) {
    const { context, camera, theme } = this;
    const text = whole.length > LONGEST_LABEL ? `${whole.slice(0, LONGEST_LABEL - 1)}…` : whole;
    const weight = colour ? 600 : 400;
    context.font = `${weight} 12px ${theme.font}`;
    const [width, height] = [context.measureText(text).width + (colour ? 20 : 6), colour ? 24 : 16];
    const [beside, over] = [
      [[x + gap, y - height / 2], [x - gap - width, y - height / 2]],
      [[x - width / 2, y - gap - height], [x - width / 2, y + gap]],
    ];
    const spot = (colour ? [...over, ...beside] : [...beside, ...over]).find(([left, top]) =>
      left > 0 && top > 0 && left + width < camera.width && top + height < camera.height &&
      !this.taken.some(([x, y, w, h]) => left < x + w && x < left + width && top < y + h && y < top + height) &&
      !(line && line.touches([...camera.toWorld(left, top + height), ...camera.toWorld(left + width, top)])));
    if (!spot) return;
    this.taken.push([...spot, width, height]);
    Object.assign(context, { fillStyle: colour ? theme.surface : `${theme.surface}e0`, lineWidth: 1.5 });
    context.beginPath();
    context.roundRect(...spot, width, height, colour ? 12 : 4);
    context.fill();
    if (colour) Object.assign(context, { strokeStyle: colour }).stroke();
    this.text(text, [spot[0] + width / 2, spot[1] + height / 2], weight, colour ? theme.text : theme.muted);
  }
}
