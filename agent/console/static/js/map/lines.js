// A long path, cut into pieces that are skipped when out of sight and thinned when far away.

const PIECE_LENGTH = 400;
const TOLERANCE_PIXELS = 0.5;

export function boundsOf(points) {
  const bounds = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    bounds[0] = Math.min(bounds[0], x);
    bounds[1] = Math.min(bounds[1], y);
    bounds[2] = Math.max(bounds[2], x);
    bounds[3] = Math.max(bounds[3], y);
  }
  return bounds;
}

/** A canvas keeps 32 bits, which is half a metre in UTM, so a shape counts from its first point. */
export class Shape {
  path = new Path2D();
  origin = null;

  moveTo(x, y) {
    this.origin ??= [x, y];
    this.path.moveTo(x - this.origin[0], y - this.origin[1]);
  }

  lineTo(x, y) {
    this.origin ??= [x, y];
    this.path.lineTo(x - this.origin[0], y - this.origin[1]);
  }

  stroke(context, camera) {
    if (!this.origin) return;
    context.save();
    context.translate(...camera.toScreen(...this.origin));
    context.scale(camera.scale, -camera.scale);
    context.stroke(this.path);
    context.restore();
  }
}

/** Douglas–Peucker: adds the points after `first` that keep the line within `tolerance`. */
function trace(shape, points, first, last, tolerance) {
  const [[ax, ay], [bx, by]] = [points[first], points[last]];
  const [dx, dy] = [bx - ax, by - ay];
  let [worst, farthest] = [tolerance ** 2, -1];
  for (let index = first + 1; index < last; index++) {
    const [x, y] = points[index];
    const along = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1)));
    const squared = (x - ax - along * dx) ** 2 + (y - ay - along * dy) ** 2;
    if (squared > worst) [worst, farthest] = [squared, index];
  }
  if (farthest < 0) return shape.lineTo(bx, by);
  trace(shape, points, first, farthest, tolerance);
  trace(shape, points, farthest, last, tolerance);
}

export class Line {
  /** `column` is where x is in a row of the path; y follows it. */
  constructor(rows, column, colourAt = () => null) {
    this.pieces = [];
    let piece;
    for (const row of rows) {
      if (row[column] == null) continue;
      const [point, frame, colour] = [[row[column], row[column + 1]], row[5], colourAt(row[0])];
      const continues = piece && piece.frame === frame;
      if (continues) piece.points.push(point);
      if (!continues || piece.colour !== colour || piece.points.length >= PIECE_LENGTH) {
        piece = { frame, colour, points: [point] };
        this.pieces.push(piece);
      }
    }
    for (const each of this.pieces) each.bounds = boundsOf(each.points);
  }

  get corners() {
    return this.pieces.flatMap(({ bounds }) => [bounds.slice(0, 2), bounds.slice(2)]);
  }

  /** Whether the bounds of any step reach into the area. */
  touches([left, bottom, right, top]) {
    const reaches = (x1, y1, x2, y2) =>
      Math.min(x1, x2) < right && Math.max(x1, x2) > left && Math.min(y1, y2) < top && Math.max(y1, y2) > bottom;
    return this.pieces.some(({ bounds, points }) =>
      reaches(...bounds) &&
      points.some((to, index) => index > 0 && reaches(points[index - 1][0], points[index - 1][1], to[0], to[1])));
  }

  stroke(context, camera, [left, bottom, right, top]) {
    const level = Math.ceil(Math.log2(camera.scale));
    for (const piece of this.pieces) {
      const { bounds, points } = piece;
      if (bounds[0] > right || bounds[2] < left || bounds[1] > top || bounds[3] < bottom) continue;
      if (piece.level !== level) {
        Object.assign(piece, { level, shape: new Shape() });
        piece.shape.moveTo(...points[0]);
        trace(piece.shape, points, 0, points.length - 1, TOLERANCE_PIXELS / 2 ** level);
      }
      if (piece.colour) context.strokeStyle = piece.colour;
      piece.shape.stroke(context, camera);
    }
  }
}
