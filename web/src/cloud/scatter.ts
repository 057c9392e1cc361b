import createScatterplot, { createRenderer } from "regl-scatterplot";
import { INK } from "../color/colors";
import type { Shading } from "../color/shading";
import { type Cloud, type Point, pointSize, type View } from "./geometry";
import { drawingOrder } from "./order";

export interface ScatterEvents {
  move: (camera: Pick<View, "zoom" | "shift">) => void;
  hover: (cell: number | undefined) => void;
  pick: (cell: number) => void;
  lasso: (polygon: Point[]) => void;
}

/** Whether the browser has what regl-scatterplot needs. */
export function hasWebGL(): boolean {
  const gl = document.createElement("canvas").getContext("webgl");
  const needed = ["OES_texture_float", "OES_element_index_uint", "WEBGL_color_buffer_float", "EXT_float_blend"];
  const supported = needed.every((name) => gl?.getExtension(name));
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return supported;
}

/** regl-scatterplot, speaking of cells where it speaks of the points that it was given. */
export class Scatter {
  private readonly renderer = createRenderer({ canvas: document.createElement("canvas") });
  private readonly plot: ReturnType<typeof createScatterplot>;
  private cellOfPoint: Uint32Array = new Uint32Array();
  private drawing = Promise.resolve();
  private latest = 0;

  constructor(canvas: HTMLCanvasElement, events: ScatterEvents) {
    const options = {
      canvas,
      renderer: this.renderer,
      width: canvas.clientWidth,
      height: canvas.clientHeight,
      syncEvents: true,
      spatialIndexUseWorker: false,
      actionKeyMap: { lasso: "shift" },
      backgroundColor: "#ffffff",
      lassoColor: INK,
      lassoLineWidth: 1.5,
      pointScaleMode: "constant" as const,
      opacity: 1,
    };
    this.plot = createScatterplot(options);
    this.listen(events);
  }

  private listen(events: ScatterEvents) {
    let lassoing = false;
    this.plot.subscribe("view", ({ view }) => {
      events.move({ zoom: view[0], shift: [view[12], view[13]] });
    });
    this.plot.subscribe("pointOver", (point) => events.hover(this.cellOfPoint[point]));
    this.plot.subscribe("pointOut", () => events.hover(undefined));
    this.plot.subscribe("lassoStart", () => (lassoing = true));
    this.plot.subscribe("lassoEnd", ({ coordinates }) => {
      lassoing = false;
      // The library declares a flat list, but sends pairs.
      if (coordinates.length > 2) events.lasso(coordinates as unknown as Point[]);
    });
    this.plot.subscribe("select", ({ points }) => {
      if (!lassoing) events.pick(this.cellOfPoint[points[0]]);
      this.plot.deselect({ preventEvent: true });
    });
  }

  look({ width, height, zoom, shift }: View) {
    if (width !== this.plot.get("width") || height !== this.plot.get("height")) void this.plot.set({ width, height });
    this.renderer.resize(width, height);
    this.renderer.refresh();
    this.plot.view([zoom, 0, 0, 0, 0, zoom, 0, 0, 0, 0, 1, 0, ...shift, 0, 1]);
  }

  setLasso(on: boolean) {
    void this.plot.set({ mouseMode: on ? "lasso" : "panZoom" });
  }

  /** Draws the cells. The library takes one drawing at a time, so requests queue, and outdated ones lapse. */
  draw(cloud: Cloud, shading: Shading, view: View): Promise<void> {
    const ticket = ++this.latest;
    return (this.drawing = this.drawing.then(async () => {
      if (ticket !== this.latest) return;
      this.cellOfPoint = drawingOrder(cloud, shading, view);
      const points = Array.from(this.cellOfPoint, (cell) => [cloud.x[cell], cloud.y[cell], shading.shades[cell]]);
      this.plot.hover(-1);
      void this.plot.set({ pointColor: shading.colors, colorBy: "valueA", pointSize: pointSize(cloud, view) });
      await this.plot.draw(points, { zDataType: "categorical" });
    }));
  }

  destroy() {
    this.latest++;
    this.plot.destroy();
    this.renderer.destroy();
  }
}
