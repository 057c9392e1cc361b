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

/** Puts labels on the screen, moved up or down so that none covers an earlier one, or all of what it names. */
export function spreadLabels(labels: Label[], view: View) {
  const placed: { text: string; at: Point; half: number }[] = [];
  for (const { text, at, spread } of labels) {
    const [anchor, y] = toScreen(view, at);
    if (anchor < 0 || anchor > view.width || y < 0 || y > view.height) continue;
    const half = textWidth(text, LABEL_SIZE) / 2 + 3;
    const x = Math.min(Math.max(anchor, half), view.width - half);
    const free = (offset: number) =>
      placed.every(
        (other) => Math.abs(other.at[0] - x) > half + other.half || Math.abs(other.at[1] - y - offset) > LABEL_SIZE,
      );
    const offsets = spread * view.zoom * view.height < LABEL_SIZE ? [-13, 13] : [0, 15, -15, 30, -30];
    const offset = offsets.find(free);
    if (offset !== undefined) placed.push({ text, at: [x, y + offset], half });
  }
  return placed;
}
