import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { centralCell, type Cloud, fit, type Point, toScreen, type View } from "../cloud/geometry";
import { Scatter } from "../cloud/scatter";
import type { Shading } from "../color/shading";
import { FONT, number } from "../figures/text";

/** How long the camera must rest before the points are chosen and sized for the new view. */
const SETTLE_MILLISECONDS = 120;

interface Props {
  cloud: Cloud;
  shading: Shading;
  view: View;
  lasso: boolean;
  onView: (view: View) => void;
  onPick: (cell: number) => void;
  onLasso: (polygon: Point[]) => void;
  /** SVG to lay over the points. */
  children: ComponentChildren;
}

/** The map in WebGL, moved by mouse or keyboard. */
export function LiveMap(props: Props) {
  const { cloud, shading, view, lasso } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const scatter = useRef<Scatter | undefined>(undefined);
  const latest = useRef(props);
  latest.current = props;
  const [hovered, setHovered] = useState<number>();
  const [drawn, setDrawn] = useState<Shading>();
  const fromMouse = useRef<View | undefined>(undefined);

  useLayoutEffect(() => {
    if (!canvas.current) return;
    scatter.current = new Scatter(canvas.current, {
      move: ({ zoom, shift }) => {
        const { view, onView } = latest.current;
        const change = Math.abs(zoom - view.zoom) + Math.hypot(shift[0] - view.shift[0], shift[1] - view.shift[1]);
        if (change > 1e-4) onView((fromMouse.current = { ...view, zoom, shift }));
      },
      hover: setHovered,
      pick: (cell) => latest.current.onPick(cell),
      lasso: (polygon) => latest.current.onLasso(polygon),
    });
    return () => scatter.current?.destroy();
  }, []);

  const draw = () => {
    const { cloud, shading, view } = latest.current;
    void scatter.current?.draw(cloud, shading, view).then(() => setDrawn(shading));
  };
  useLayoutEffect(() => {
    if (view !== fromMouse.current) scatter.current?.look(view);
    if (!drawn) return;
    const timer = setTimeout(draw, SETTLE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [view]);
  useLayoutEffect(draw, [cloud, shading]);
  useEffect(() => scatter.current?.setLasso(lasso), [lasso]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = event.key === "0" ? fit(cloud, view.width, view.height) : steer(view, event.key);
    if (next) props.onView(next);
    else if (event.key === "Enter") props.onPick(centralCell(cloud, view));
    else return;
    event.preventDefault();
  };
  // Until the map has the focus, the wheel goes on scrolling the page.
  const onWheel = (event: WheelEvent) => {
    if (document.activeElement !== event.currentTarget && !event.ctrlKey) event.stopPropagation();
  };

  return (
    <div
      class="live"
      tabIndex={0}
      role="application"
      aria-label={`Map of cells coloured by ${(drawn ?? shading).variable.title}`}
      aria-describedby="map-keys"
      aria-busy={drawn !== shading}
      onKeyDown={onKeyDown}
      onWheelCapture={onWheel}
      onMouseLeave={() => setHovered(undefined)}
    >
      <canvas ref={canvas} />
      <svg width={view.width} height={view.height} font-family={FONT}>
        {props.children}
        <path class="crosshair" d={`M${view.width / 2 - 8} ${view.height / 2}h16m-8 -8v16`} />
      </svg>
      {hovered !== undefined && (
        <Tooltip at={toScreen(view, [cloud.x[hovered], cloud.y[hovered]])} shading={shading} cell={hovered} />
      )}
    </div>
  );
}

const PANS: Partial<Record<string, Point>> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const ZOOMS: Partial<Record<string, number>> = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 };

function steer(view: View, key: string): View | undefined {
  if (!(key in PANS || key in ZOOMS)) return undefined;
  const [[dx, dy], factor] = [PANS[key] ?? [0, 0], ZOOMS[key] ?? 1];
  return {
    ...view,
    zoom: view.zoom * factor,
    shift: [view.shift[0] * factor + 0.1 * dx, view.shift[1] * factor + 0.1 * dy],
  };
}

function Tooltip({ at, shading, cell }: { at: Point; shading: Shading; cell: number }) {
  const value = shading.variable.values[cell];
  return (
    <div class="tooltip" style={{ left: `${at[0]}px`, top: `${at[1]}px` }}>
      {Number.isNaN(value) ? "no value" : (shading.variable.levels?.[value] ?? number(value))}
    </div>
  );
}
