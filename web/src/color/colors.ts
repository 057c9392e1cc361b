import { interpolateBlues, interpolateMagma } from "d3-scale-chromatic";
import { UNASSIGNED } from "../data/page";
import palette from "./palette.json";

export const INK = "#1d2530";
export const MUTED = "#5c6673";
export const RULE = "#c9ced6";
/** Cells that have no value, or are not part of the selection. */
export const ABSENT = "#dde0e4";
const NAMELESS = "#9aa1ab";

/**
 * The colour of a category. The palette starts from those of Okabe and Ito and of Tol. Each further
 * colour is the one farthest from all before it, under the worst of four kinds of colour vision.
 */
export const categoryColor = (level: number, name?: string) =>
  name === UNASSIGNED ? NAMELESS : palette[level % palette.length];

/** The colours of values from 0 to 1, for points and for the larger dots. Both darken steadily, so they read in grey too. */
export const pointRamp = (fraction: number) => interpolateMagma(0.94 - 0.86 * fraction);
export const dotRamp = (fraction: number) => interpolateBlues(0.02 + 0.98 * fraction);
