// The pieces that figures share. All styling is in attributes, so that an exported SVG stands alone.
import { range, ticks } from "d3-array";
import type { ComponentChildren } from "preact";
import { INK, MUTED, RULE } from "../color/colors";
import { FONT, FONT_SIZE, number, shorten, widest } from "./text";

export const move = (x: number, y: number) => `translate(${x} ${y})`;

/** A linear map from a domain to a range. */
export const linear =
  ([low, high]: number[], [from, to]: number[]) =>
  (value: number) =>
    from + ((value - low) / (high - low || 1)) * (to - from);

export function Sheet(props: { width: number; height: number; label: string; children: ComponentChildren }) {
  const [width, height] = [Math.ceil(props.width), Math.ceil(props.height)];
  return (
    <svg
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      role="group"
      aria-label={props.label}
      font-family={FONT}
      font-size={FONT_SIZE}
      fill={INK}
    >
      <rect width={width} height={height} fill="#fff" />
      {props.children}
    </svg>
  );
}

/** Names down the left of a figure, one for each row. */
export function RowNames({ names, step }: { names: string[]; step: number }) {
  return (
    <g text-anchor="end">
      {names.map((name, row) => (
        <text x={-8} y={(row + 0.5) * step + 4}>
          {shorten(name)}
        </text>
      ))}
    </g>
  );
}

/** A horizontal axis with its title below. It takes 40 pixels. */
export function Axis(props: { width: number; title: string; ticks: { at: number; text: string }[] }) {
  return (
    <g text-anchor="middle">
      <path d={`M0 0H${props.width}${props.ticks.map(({ at }) => `M${at} 0v4`).join("")}`} stroke={MUTED} fill="none" />
      {props.ticks.map(({ at, text }) => (
        <text x={at} y={17} font-size={11} fill={MUTED}>
          {text}
        </text>
      ))}
      <text x={props.width / 2} y={34}>
        {shorten(props.title, 48)}
      </text>
    </g>
  );
}

export const linearTicks = (domain: number[], width: number, format = number) =>
  ticks(domain[0], domain[1], Math.max(width / 70, 3)).map((value) => ({
    at: linear(domain, [0, width])(value),
    text: format(value),
  }));

export const RAMP_WIDTH = 120;

/** The key to a colour ramp. It takes 48 pixels of height. */
export function Ramp({
  title,
  low,
  high,
  color,
}: {
  title: string;
  low: string;
  high: string;
  color: (fraction: number) => string;
}) {
  const steps = 40;
  return (
    <g>
      <text y={11}>{title}</text>
      <g shape-rendering="crispEdges">
        {range(steps).map((i) => (
          <rect
            x={(i * RAMP_WIDTH) / steps}
            y={19}
            width={RAMP_WIDTH / steps + 0.5}
            height={10}
            fill={color(i / (steps - 1))}
          />
        ))}
      </g>
      <g font-size={11} fill={MUTED}>
        <text y={43}>{low}</text>
        <text x={RAMP_WIDTH} y={43} text-anchor="end">
          {high}
        </text>
      </g>
    </g>
  );
}

export interface Swatch {
  name: string;
  color: string;
}

/** The key to categories, in as many columns as it takes to stay within a height. */
export function swatchKey(title: string, swatches: Swatch[], room: number) {
  const step = 18;
  const columns = Math.ceil(swatches.length / Math.max(Math.floor(room / step) - 1, 8));
  const rows = Math.ceil(swatches.length / columns);
  const columnWidth = widest(swatches.map(({ name }) => name)) + 30;
  const node = (
    <g>
      <text y={11} font-weight="bold">
        {shorten(title)}
      </text>
      {swatches.map(({ name, color }, i) => (
        <g transform={move(Math.floor(i / rows) * columnWidth, ((i % rows) + 1.5) * step)}>
          <circle cx={5} r={5} fill={color} />
          <text x={16} y={4}>
            {shorten(name)}
          </text>
        </g>
      ))}
    </g>
  );
  return { node, width: Math.max(columns * columnWidth, widest([title]) * 1.15 + 8), height: (rows + 1.5) * step };
}

/** Faint lines along the rows of a figure. */
export function RowLines({ rows, step, width }: { rows: number; step: number; width: number }) {
  const path = range(rows).map((row) => `M0 ${(row + 0.5) * step}H${width}`);
  return <path d={path.join("")} stroke={RULE} stroke-width={0.4} />;
}
