import type { Shading } from "../color/shading";
import { type Cloud, CROWDED, pointSize, screenX, screenY, type View } from "./geometry";

/** The cells to draw, from the bottom up: grey ones first, and on a ramp the highest values last. */
export function drawingOrder(cloud: Cloud, { shades, colors, variable }: Shading, view: View): Uint32Array {
  const cells = cloud.x.length > CROWDED ? uncovered(cloud, shades, view) : cloud.shuffled;
  const layer = (cell: number) => (variable.levels ? Math.min(shades[cell], 1) : shades[cell]);
  const next = new Uint32Array(colors.length + 1);
  for (const cell of cells) next[layer(cell) + 1]++;
  for (let i = 1; i < next.length; i++) next[i] += next[i - 1];
  const order = new Uint32Array(cells.length);
  for (const cell of cells) order[next[layer(cell)]++] = cell;
  return order;
}

/**
 * One cell for each spot of the view that is smaller than a point: the one that would end up on top.
 * So the cost of drawing follows the size of the screen, not the number of cells.
 */
function uncovered(cloud: Cloud, shades: Uint16Array, view: View): Uint32Array {
  const spot = 0.55 * pointSize(cloud, view);
  const [columns, rows] = [Math.ceil(view.width / spot), Math.ceil(view.height / spot)];
  const top = new Int32Array(columns * rows).fill(-1);
  const shown = new Uint8Array(shades.length);
  for (const cell of cloud.shuffled) {
    const column = Math.floor(screenX(view, cloud.x[cell]) / spot);
    const row = Math.floor(screenY(view, cloud.y[cell]) / spot);
    if (column < 0 || column >= columns || row < 0 || row >= rows) continue;
    const at = row * columns + column;
    if (top[at] < 0 || shades[cell] > 0) top[at] = cell;
  }
  for (const cell of top) if (cell >= 0) shown[cell] = 1;
  return cloud.shuffled.filter((cell) => shown[cell]);
}
