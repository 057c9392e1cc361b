import { least, median } from "d3-array";
import type { Variable } from "../data/study";
import { shorten, textWidth } from "../figures/text";
import { type Cloud, type Point, toScreen, type View } from "./geometry";

export const LABEL_SIZE = 13;

export interface Label {
  text: string;
  at: Point;
  /** How far the thing that is named reaches from that point. */
  spread: number;
}

/**
 * A label for each group that lies in one place, largest first, on the cell nearest its median.
 * Groups that are spread over the map, as mixed batches are, get none.
 */
export function groupLabels(cloud: Cloud, { levels, values }: Variable): Label[] {
  if (!levels || levels.length > 80) return [];
  const members = levels.map((): Point[] => []);
  const sample = cloud.shuffled.subarray(0, 30_000).filter((cell) => !Number.isNaN(values[cell]));
  for (const cell of sample) members[values[cell]].push([cloud.x[cell], cloud.y[cell]]);
  const whole = locate(members.flat());
  return members
    .map((points, level) => ({ text: shorten(levels[level], 26), size: points.length, ...locate(points) }))
    .filter(({ size, spread }) => size > 0 && spread < 0.5 * whole.spread)
    .sort((a, b) => b.size - a.size);
}

function locate(points: Point[]) {
  const [x = 0, y = 0] = [0, 1].map((axis) => median(points, (point) => point[axis]));
  const distance = (point: Point) => Math.hypot(point[0] - x, point[1] - y);
  return { at: least(points, distance) ?? ([x, y] as Point), spread: median(points, distance) ?? 0 };
}

/** A label on the screen: the middle and half the width of its text, and the point that it names. */
export interface Placed {
  text: string;
  at: Point;
  half: number;
  anchor: Point;
}

/** Puts labels on the screen so that none covers an earlier one, or a small thing that has a label. */
export function spreadLabels(labels: Label[], view: View): Placed[] {
  const inView = ([x, y]: Point, half = 0) => x >= half && x <= view.width - half && y >= 6 && y <= view.height - 6;
  const wanted = labels
    .map(({ text, at, spread }) => ({
      text,
      anchor: toScreen(view, at),
      small: spread * view.zoom * view.height < LABEL_SIZE,
    }))
    .filter(({ anchor }) => inView(anchor));
  const obstacles = wanted.filter(({ small }) => small).map(({ anchor }) => ({ at: anchor, half: 3 }));
  const placed: Placed[] = [];
  for (const { text, anchor, small } of wanted) {
    const half = textWidth(text, LABEL_SIZE) * 0.54 + 2; // Bold is wider.
    const clear = ([x, y]: Point) =>
      obstacles.every(
        (other) => Math.abs(other.at[0] - x) > half + other.half || Math.abs(other.at[1] - y) > LABEL_SIZE,
      );
    const at = [...(small ? [] : [anchor]), ...placesAround(anchor, half)].find((at) => inView(at, half) && clear(at));
    if (!at) continue;
    placed.push({ text, at, half, anchor });
    obstacles.push({ at, half });
  }
  return placed;
}

/** Places for a text near a point, the nearest first. */
function placesAround([x, y]: Point, half: number): Point[] {
  return [0, 14, 28, 42].flatMap((gap) => {
    const [dx, dy] = [half + 6 + gap, LABEL_SIZE + 1 + gap];
    const offsets = [
      [0, -dy],
      [0, dy],
      [dx, 0],
      [-dx, 0],
      [dx, -dy],
      [-dx, -dy],
      [dx, dy],
      [-dx, dy],
    ];
    return offsets.map((offset): Point => [x + offset[0], y + offset[1]]);
  });
}
