import { range } from "d3-array";
import type { Variable } from "../data/study";
import { ABSENT, categoryColor, pointRamp } from "./colors";

/** The colour of each cell, as an index into colors. Shade 0 is the grey of absent cells. */
export interface Shading {
  variable: Variable;
  shades: Uint16Array;
  colors: string[];
  /** The values at the ends of the ramp, for a variable without levels. */
  domain: [number, number];
  /** Whether any cell has no value. */
  gaps: boolean;
}

const RAMP_STEPS = 64;

/** Colours cells by a variable. With a mask, the cells outside it turn grey. */
export function shade(variable: Variable, mask?: Uint8Array): Shading {
  const { values, levels } = variable;
  const [low, high] = levels ? [0, 0] : robustRange(values);
  const scale = (RAMP_STEPS - 1) / (high - low);
  const shades = new Uint16Array(values.length);
  let gaps = false;
  for (let i = 0; i < values.length; i++) {
    if (Number.isNaN(values[i])) gaps = true;
    else if (mask && !mask[i]) continue;
    else if (levels) shades[i] = 1 + values[i];
    else shades[i] = 1 + Math.min(Math.max(Math.round((values[i] - low) * scale), 0), RAMP_STEPS - 1);
  }
  const colors =
    levels?.map((name, i) => categoryColor(i, name)) ?? range(RAMP_STEPS).map((i) => pointRamp(i / (RAMP_STEPS - 1)));
  return { variable, shades, colors: [ABSENT, ...colors], domain: [low, high], gaps };
}

/** From the lowest value to the 99th percentile of those above it, so that a few outliers do not take the whole ramp. */
function robustRange(values: Float32Array): [number, number] {
  let low = Infinity;
  for (const value of values) if (value < low) low = value;
  if (low === Infinity) return [0, 1];
  const above = values.filter((value) => value > low);
  const stride = Math.ceil(above.length / 20_000);
  const sample = above.filter((_, i) => i % stride === 0).sort();
  return [low, sample.at(Math.floor(0.99 * sample.length)) ?? low + 1];
}
