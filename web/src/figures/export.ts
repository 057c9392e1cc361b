import { render, type VNode } from "preact";
import { makeCanvas } from "../cloud/raster";

/** Pixels of an exported picture for each pixel on screen: 700 on screen print at 600 dpi over 12 cm. */
const PRINT_RESOLUTION = 4;
/** Browsers refuse canvases with a longer side. */
const LONGEST_SIDE = 16_000;

/** A figure as an SVG element, with any pictures inside it at the given resolution. */
export type Drawing = (resolution: number) => VNode;

export async function download(drawing: Drawing, name: string, format: "svg" | "png") {
  const holder = document.createElement("div");
  render(drawing(PRINT_RESOLUTION), holder);
  // XML cannot hold control characters, which a name in a user's file may have.
  const markup = new XMLSerializer().serializeToString(holder.children[0]).replace(/\p{Cc}/gu, " ");
  render(null, holder);

  const svg = new Blob([markup], { type: "image/svg+xml" });
  const href = URL.createObjectURL(format === "svg" ? svg : await toPNG(svg));
  const file = `${name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "")}.${format}`;
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function toPNG(svg: Blob): Promise<Blob> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const scale = Math.min(PRINT_RESOLUTION, LONGEST_SIDE / Math.max(image.width, image.height));
  const { canvas, context } = makeCanvas(image.width * scale, image.height * scale);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("This figure is too large for a PNG. Save it as SVG.");
  return png;
}
