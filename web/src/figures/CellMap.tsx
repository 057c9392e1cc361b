// Maps of cells as figures: the points are one picture, and all else is vector.
import { greatest, range } from "d3-array";
import type { ComponentChildren } from "preact";
import { type Cloud, fit, type View } from "../cloud/geometry";
import { type Label, LABEL_SIZE, type Placed, spreadLabels } from "../cloud/labels";
import { rasterize } from "../cloud/raster";
import { ABSENT, categoryColor, INK, MUTED, pointRamp } from "../color/colors";
import type { Shading } from "../color/shading";
import type { Variable } from "../data/study";
import { move, Ramp, RAMP_WIDTH, Sheet, swatchKey } from "./parts";
import { counted, number, shorten, widest } from "./text";

/** A key longer than this says nothing that a reader could use. */
export const LONGEST_KEY = 200;

interface Props {
  cloud: Cloud;
  shading: Shading;
  resolution: number;
}

export function Points({ cloud, shading, view, resolution }: Props & { view: View }) {
  return <image href={rasterize(cloud, shading, view, resolution)} width={view.width} height={view.height} />;
}

export function CellMap({
  cloud,
  shading,
  resolution,
  view,
  children,
}: Props & { view: View; children: ComponentChildren }) {
  const key = shadingKey(shading, view.height - 16);
  return (
    <Sheet
      width={view.width + 16 + key.width}
      height={view.height}
      label={`Cells coloured by ${shading.variable.title}`}
    >
      <Points {...{ cloud, shading, view, resolution }} />
      {children}
      <g transform={move(view.width + 12, 12)}>{key.node}</g>
    </Sheet>
  );
}

/** Panels narrower than this are not worth drawing, so many of them run past the room's height. */
const NARROWEST_PANEL = 170;
const PANEL_HEADING = 38;

/** The view of each of count panels, in the number of columns that makes them largest. A full grid is worth some size. */
function arrange(cloud: Cloud, count: number, room: { width: number; height: number }) {
  const layouts = range(1, 1 + Math.min(count, Math.ceil(room.width / NARROWEST_PANEL))).map((columns) => {
    const width = Math.floor(room.width / columns);
    const height = Math.floor(room.height / Math.ceil(count / columns)) - PANEL_HEADING;
    return { columns, view: fit(cloud, width, Math.min(Math.max(height, 0.8 * NARROWEST_PANEL), width)) };
  });
  return (
    greatest(
      layouts,
      ({ columns, view }) => (view.zoom * view.height + columns) * (count % columns === 0 ? 1.25 : 1),
    ) ?? layouts[0]
  );
}

/** A panel for each level of split, with its cells in colour over all the others in grey. */
export function SplitMap({
  cloud,
  shading,
  resolution,
  split,
  room,
  keyed,
}: Props & { split: Variable; room: { width: number; height: number }; keyed: boolean }) {
  const names = split.levels ?? [];
  const { columns, view } = arrange(cloud, names.length, room);
  const [side, step] = [view.width, view.height + PANEL_HEADING];
  const [width, height] = [columns * side, Math.ceil(names.length / columns) * step];
  const only = (level: number) => ({
    ...shading,
    shades: shading.shades.map((shade, cell) => (split.values[cell] === level ? shade : 0)),
  });
  const outline = rasterize(cloud, only(-1), view, resolution);
  const key = shadingKey(shading, height - 16);
  return (
    <Sheet
      width={width + (keyed ? 16 + key.width : 0)}
      height={height}
      label={`Cells coloured by ${shading.variable.title}, split by ${split.title}`}
    >
      <defs>
        <image id="all-cells" href={outline} width={view.width} height={view.height} />
      </defs>
      {names.map((name, level) => (
        <g transform={move((level % columns) * side, Math.floor(level / columns) * step + 36)} text-anchor="middle">
          <text x={side / 2} y={-16} font-weight="bold">
            {shorten(name, Math.floor(side / 8))}
          </text>
          <text x={side / 2} y={-2} font-size={11} fill={MUTED}>
            {counted(split.counts?.[level] ?? 0, "cell")}
          </text>
          <use href="#all-cells" />
          <image href={rasterize(cloud, only(level), view, resolution, true)} width={view.width} height={view.height} />
        </g>
      ))}
      {keyed && <g transform={move(width + 12, 12)}>{key.node}</g>}
    </Sheet>
  );
}

export function shadingKey({ variable: { title, levels, unit }, domain, gaps }: Shading, room: number) {
  if (levels) {
    const swatches = levels.slice(0, LONGEST_KEY).map((name, level) => ({ name, color: categoryColor(level, name) }));
    return swatchKey(title, gaps ? [...swatches, { name: "no value", color: ABSENT }] : swatches, room);
  }
  const node = (
    <g>
      <text y={11} font-weight="bold">
        {shorten(title, 44)}
      </text>
      <g transform={move(0, unit ? 18 : 2)}>
        <Ramp color={pointRamp} title={unit ?? ""} low={number(domain[0])} high={`≥ ${number(domain[1])}`} />
        {gaps && (
          <g transform={move(0, 62)}>
            <circle cx={5} r={5} fill={ABSENT} />
            <text x={16} y={4}>
              {unit ? "not measured" : "no value"}
            </text>
          </g>
        )}
      </g>
    </g>
  );
  return { node, width: Math.max(RAMP_WIDTH, widest([title]) * 1.3, widest([unit ?? ""])) + 8, height: 92 };
}

/** Labels on white tags, which stay legible over points of any colour. */
export function Labels({ labels, view, marked }: { labels: Label[]; view: View; marked?: boolean }) {
  const placed = spreadLabels(labels, view);
  const diamonds = placed.map(({ anchor }) => `M${anchor.join()}m0 -4.5l4.5 4.5l-4.5 4.5l-4.5 -4.5z`);
  return (
    <g text-anchor="middle" font-size={LABEL_SIZE} font-weight="bold" fill={INK}>
      <path d={placed.map(leader).join("")} stroke={INK} stroke-width={0.6} />
      {placed.map(({ text, at, half }) => (
        <g transform={move(...at)}>
          <rect x={-half} y={-8} width={2 * half} height={16} rx={4} fill="#fff" opacity={0.85} />
          <text y={4.5}>{text}</text>
        </g>
      ))}
      {marked && <path d={diamonds.join("")} stroke="#fff" />}
    </g>
  );
}

/** A line from the edge of a label that had to move far to the point that it names. */
function leader({ at, half, radius, anchor }: Placed): string {
  const edge = [half, LABEL_SIZE / 2].map((reach, axis) =>
    Math.min(Math.max(anchor[axis], at[axis] - reach), at[axis] + reach),
  );
  return Math.hypot(edge[0] - anchor[0], edge[1] - anchor[1]) > 11 + radius ? `M${anchor.join()}L${edge.join()}` : "";
}

/** Two short arrows in the corner, for axes whose units mean nothing. */
export function CornerAxes({ view, names = ["UMAP 1", "UMAP 2"] }: { view: View; names?: string[] }) {
  return (
    <g transform={move(22, view.height - 22)} font-size={10} fill={MUTED}>
      <path d="M0 -48V0H48m-5 -3l5 3l-5 3M-3 -43l3 -5l3 5" fill="none" stroke={MUTED} />
      <text y={13}>{names[0]}</text>
      <text transform="rotate(-90)" y={-6}>
        {names[1]}
      </text>
    </g>
  );
}
