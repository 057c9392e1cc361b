import { least, median } from "d3-array";
import { UNASSIGNED } from "../data/page";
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
 * A label for each group that lies in one place, largest first, where its cells are densest.
 * Groups that are spread over the map, as mixed batches are, get none, and neither do unassigned cells.
 */
export function groupLabels(cloud: Cloud, { levels, values }: Variable): Label[] {
  if (!levels || levels.length > 80) return [];
  const members = levels.map((): Point[] => []);
  const sample = cloud.shuffled.subarray(0, 30_000).filter((cell) => !Number.isNaN(values[cell]));
  for (const cell of sample) members[values[cell]].push([cloud.x[cell], cloud.y[cell]]);
  const whole = locate(Array.from(sample, (cell): Point => [cloud.x[cell], cloud.y[cell]]));
  // A group that is most of the cells cannot be narrower than all of them, but can still have a place to itself.
  const alone = (level: number, [x, y]: Point, spread: number) => {
    const near = sample.filter((cell) => Math.hypot(cloud.x[cell] - x, cloud.y[cell] - y) <= spread);
    const others = near.filter((cell) => values[cell] !== level).length / near.length;
    return others < 0.2 * (1 - members[level].length / sample.length);
  };
  return members
    .map((points, level) => ({ level, text: shorten(levels[level], 26), size: points.length, ...locate(points) }))
    .filter(({ size, text }) => size > 0 && text !== UNASSIGNED)
    .filter(({ level, at, spread }) => spread < 0.5 * whole.spread || alone(level, at, spread))
    .sort((a, b) => b.size - a.size);
}

/** The point with the least median distance to the others. Unlike their middle, it never falls between two islands. */
function locate(shuffled: Point[]) {
  const points = shuffled.slice(0, 200);
  const places = points.map((at) => ({
    at,
    spread: median(points, ([x, y]) => Math.hypot(x - at[0], y - at[1])) ?? 0,
  }));
  return least(places, ({ spread }) => spread) ?? { at: [0, 0] as Point, spread: 0 };
}

/** A label on the screen: the middle and half the width of its text, and the disc that it names. */
export interface Placed {
  text: string;
  at: Point;
  half: number;
  radius: number;
  anchor: Point;
}

/** Puts labels on the screen so that none covers an earlier one, or a small thing that has a label. */
export function spreadLabels(labels: Label[], view: View): Placed[] {
  const inView = ([x, y]: Point, half = 0) => x >= half && x <= view.width - half && y >= 6 && y <= view.height - 6;
  const wanted = labels
    .map(({ text, at, spread }) => {
      const half = textWidth(text, LABEL_SIZE) * 0.54 + 3; // Bold is wider.
      const radius = (spread * view.zoom * view.height) / 2;
      // A thing is small if its label would hide much of it.
      return { text, half, radius, small: radius ** 2 < half * LABEL_SIZE, anchor: toScreen(view, at) };
    })
    .filter(({ anchor }) => inView(anchor));
  const obstacles = wanted.filter(({ small }) => small).map(({ anchor }) => ({ at: anchor, half: 3 }));
  const placed: Placed[] = [];
  for (const { text, half, radius, anchor, small } of wanted) {
    const clear = ([x, y]: Point) =>
      obstacles.every(
        (other) => Math.abs(other.at[0] - x) > half + other.half || Math.abs(other.at[1] - y) > LABEL_SIZE + 2,
      );
    const at = [...(small ? [] : [anchor]), ...placesAround(anchor, half, small ? radius : 0)].find(
      (at) => inView(at, half) && clear(at),
    );
    if (!at) continue;
    placed.push({ text, at, half, radius, anchor });
    obstacles.push({ at, half });
  }
  return placed;
}

/** Places for a text near a disc, the nearest first. */
function placesAround([x, y]: Point, half: number, radius: number): Point[] {
  return [0, 14, 28, 42].flatMap((gap) => {
    const [dx, dy] = [half + 6 + radius + gap, LABEL_SIZE + 3 + radius + gap];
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
