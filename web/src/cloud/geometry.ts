import { extent } from "d3-array";

/** Past this many cells, those hidden behind others are not drawn. */
export const CROWDED = 50_000;

export type Point = [x: number, y: number];

/** Cells in a plane, scaled alike on both axes to lie within -1 and 1. */
export interface Cloud {
  x: Float32Array;
  y: Float32Array;
  /** Half the cloud's width and height. */
  reach: Point;
  /** A fixed shuffle of the cells. Drawing in file order would hide every batch under the last. */
  shuffled: Uint32Array;
  /** Brings another point of the original plane to the cloud's scale. */
  place: (point: Point) => Point;
}

/** A camera as regl-scatterplot has it: a point is scaled, then shifted, and the height spans -1 to 1. */
export interface View {
  width: number;
  height: number;
  zoom: number;
  shift: Point;
}

/** Makes a cloud whose bounds also take in the given further points. */
export function makeCloud(xs: Float32Array, ys: Float32Array, further: Point[] = []): Cloud {
  const bounds = (values: Float32Array, axis: number) => {
    const [low = 0, high = 0] = extent(values);
    const more = further.map((point) => point[axis]);
    return [Math.min(low, ...more), Math.max(high, ...more)];
  };
  const [[left, right], [bottom, top]] = [bounds(xs, 0), bounds(ys, 1)];
  const size = Math.max(right - left, top - bottom) || 1;
  const placeX = (x: number) => (2 * x - left - right) / size;
  const placeY = (y: number) => (2 * y - bottom - top) / size;
  return {
    x: xs.map(placeX),
    y: ys.map(placeY),
    reach: [Math.max(placeX(right), 0.01), Math.max(placeY(top), 0.01)],
    shuffled: shuffle(xs.length),
    place: ([x, y]) => [placeX(x), placeY(y)],
  };
}

function shuffle(length: number): Uint32Array {
  const order = new Uint32Array(length);
  for (let i = 0, state = 1; i < length; i++) {
    state = (state * 48271) % 0x7fffffff;
    const j = state % (i + 1);
    order[i] = order[j];
    order[j] = i;
  }
  return order;
}

/** The side of the square at the bottom left of a map that its axes take, in pixels. */
const CORNER = 76;

/** The view that shows a whole cloud, and leaves the corner free for the axes. */
export function fitBesideAxes(cloud: Cloud, width: number, height: number): View {
  const whole = fit(cloud, width, height);
  const cornered = (x: number, cell: number) =>
    screenX(whole, x) < CORNER && screenY(whole, cloud.y[cell]) > height - CORNER;
  if (!cloud.x.some(cornered)) return whole;
  const [beside, above] = [
    fit(cloud, width - CORNER, height).zoom,
    fit(cloud, width, height - CORNER).zoom * (1 - CORNER / height),
  ];
  return beside > above
    ? { ...whole, zoom: beside, shift: [CORNER / height, 0] }
    : { ...whole, zoom: above, shift: [0, CORNER / height] };
}

/** The view that shows a whole cloud. */
export function fit({ reach }: Cloud, width: number, height: number): View {
  return { width, height, zoom: 0.92 * Math.min(width / height / reach[0], 1 / reach[1]), shift: [0, 0] };
}

export const screenX = (view: View, x: number) => (view.width + (x * view.zoom + view.shift[0]) * view.height) / 2;
export const screenY = (view: View, y: number) => ((1 - y * view.zoom - view.shift[1]) * view.height) / 2;
export const toScreen = (view: View, [x, y]: Point): Point => [screenX(view, x), screenY(view, y)];

/** The width of a point in pixels: smaller as cells crowd the view. */
export function pointSize(cloud: Cloud, view: View): number {
  const area = cloud.reach[0] * cloud.reach[1] * (view.zoom * view.height) ** 2;
  return Math.min(Math.max(1.3 * (area / cloud.x.length) ** 0.28, cloud.x.length > CROWDED ? 2.2 : 1.5), 8);
}

/** Marks the cells inside a polygon, by the even-odd rule. */
export function enclose({ x, y }: Cloud, polygon: Point[]): Uint8Array {
  const inside = new Uint8Array(x.length);
  const [bottom = 0, top = 0] = extent(polygon, (point) => point[1]);
  for (let i = 0; i < x.length; i++) {
    if (y[i] < bottom || y[i] > top) continue;
    for (let j = 0, k = polygon.length - 1; j < polygon.length; k = j++) {
      const [a, b] = [polygon[j], polygon[k]];
      if (a[1] > y[i] !== b[1] > y[i] && x[i] < a[0] + ((b[0] - a[0]) * (y[i] - a[1])) / (b[1] - a[1])) inside[i] ^= 1;
    }
  }
  return inside;
}

/** The cell nearest the middle of a view. */
export function centralCell({ x, y }: Cloud, { zoom, shift }: View): number {
  const distance = (i: number) => (x[i] * zoom + shift[0]) ** 2 + (y[i] * zoom + shift[1]) ** 2;
  let best = 0;
  for (let i = 1; i < x.length; i++) if (distance(i) < distance(best)) best = i;
  return best;
}
