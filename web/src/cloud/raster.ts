import type { Shading } from "../color/shading";
import { type Cloud, pointSize, screenX, screenY, type View } from "./geometry";
import { drawingOrder } from "./order";

/** Draws cells without WebGL, at any resolution, and returns the picture's data URL. */
export function rasterize(cloud: Cloud, shading: Shading, view: View, resolution: number, hideGrey = false): string {
  const { canvas, context } = makeCanvas(view.width * resolution, view.height * resolution);
  const radius = pointSize(cloud, view) / 2;
  context.scale(resolution, resolution);
  let current = -1;
  for (const cell of drawingOrder(cloud, shading, view)) {
    const shade = shading.shades[cell];
    if (hideGrey && shade === 0) continue;
    if (shade !== current) context.fillStyle = shading.colors[(current = shade)];
    context.beginPath();
    context.arc(screenX(view, cloud.x[cell]), screenY(view, cloud.y[cell]), radius, 0, 2 * Math.PI);
    context.fill();
  }
  return canvas.toDataURL();
}

export function makeCanvas(width: number, height: number) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  // The pixels are read back at once, so they are better kept off the graphics card.
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("This browser cannot draw a picture of that size.");
  return { canvas, context };
}
