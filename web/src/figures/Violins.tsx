import { blur, extent, max, nice, range } from "d3-array";
import { categoryColor, INK, MUTED } from "../color/colors";
import type { Variable } from "../data/study";
import { Axis, linear, linearTicks, move, RowLines, RowNames, Sheet } from "./parts";
import { number, widest } from "./text";

/** The width of a line of panels, and the most that one of them takes. */
const LINE = 1000;
const WIDEST = 340;
const GAP = 30;
const BINS = 70;
const PER_LINE = 5;
/** More cells than this in a group do not change its violin. */
const ENOUGH = 5000;

/** A panel for each measure, with its distribution in each group. */
export function Violins({ groups, measures }: { groups: Variable; measures: Variable[] }) {
  const names = groups.levels ?? [];
  const step = names.length > 8 ? 20 : names.length > 2 ? 34 : 60;
  const [left, lineHeight] = [widest(names) + 14, names.length * step + 62];
  const lines = Math.ceil(measures.length / PER_LINE);
  const perLine = Math.ceil(measures.length / lines);
  const width = Math.min(Math.floor(LINE / perLine) - GAP, WIDEST);
  return (
    <Sheet
      width={left + perLine * (width + GAP)}
      height={lines * lineHeight - 12}
      label={`${measures.map(({ title }) => title).join(", ")} in each ${groups.title}`}
    >
      {measures.map((measure, i) => (
        <g transform={move(left + (i % perLine) * (width + GAP), 4 + Math.floor(i / perLine) * lineHeight)}>
          {i % perLine === 0 && <RowNames names={names} step={step} />}
          <Panel names={names} title={measure.title} samples={splitSorted(measure, groups)} step={step} width={width} />
        </g>
      ))}
    </Sheet>
  );
}

function splitSorted({ values }: Variable, groups: Variable): Float32Array[] {
  const samples = (groups.levels ?? []).map((): number[] => []);
  const strides = (groups.counts ?? []).map((cells) =>
    Math.ceil(Math.min(cells, values.length / samples.length) / ENOUGH),
  );
  const seen = samples.map(() => 0);
  values.forEach((value, cell) => {
    const group = groups.values[cell];
    if (!Number.isNaN(value + group) && seen[group]++ % strides[group] === 0) samples[group].push(value);
  });
  return samples.map((sample) => Float32Array.from(sample).sort());
}

function Panel({
  title,
  names,
  samples,
  step,
  width,
}: {
  title: string;
  names: string[];
  samples: Float32Array[];
  step: number;
  width: number;
}) {
  const [low = 0, high = 1] = extent(samples.flatMap((sample) => [sample[0], sample[sample.length - 1]]));
  const logarithmic = low >= 0 && high > 200 && high > 8 * low;
  const warp = logarithmic ? (value: number) => Math.log10(Math.max(value, 1)) : (value: number) => value;
  const domain = low === high ? [low - 1, high + 1] : logarithmic ? [warp(low), warp(high)] : nice(low, high, 10);
  const x = (value: number) => linear(domain, [0, width])(warp(value));
  const ticks = logarithmic
    ? logTicks(Math.max(low, 1), high).map((value) => ({ at: x(value), text: compact(value) }))
    : linearTicks(domain, width);
  return (
    <g>
      <RowLines rows={samples.length} step={step} width={width} />
      {samples.map((sample, row) => (
        <g transform={move(0, (row + 0.5) * step)}>
          {sample.length > 0 ? (
            <Violin sample={sample} x={x} width={width} height={step - 4} color={categoryColor(row, names[row])} />
          ) : (
            <text x={width / 2} y={-3} text-anchor="middle" font-size={10} fill={MUTED}>
              not measured
            </text>
          )}
        </g>
      ))}
      <g transform={move(0, samples.length * step + 3)}>
        <Axis width={width} title={title} ticks={ticks} />
      </g>
    </g>
  );
}

const compact = (value: number) => value.toLocaleString("en-US", { notation: "compact" });

function logTicks(low: number, high: number): number[] {
  const multiples = high / low > 500 ? [1] : [1, 3];
  return range(Math.floor(Math.log10(low)), Math.log10(high))
    .flatMap((power) => multiples.map((multiple) => multiple * 10 ** power))
    .filter((value) => value >= low && value <= high);
}

function Violin({
  sample,
  x,
  width,
  height,
  color,
}: {
  sample: Float32Array;
  x: (value: number) => number;
  width: number;
  height: number;
  color: string;
}) {
  const [lowest, lower, median, upper, highest] = [0, 0.25, 0.5, 0.75, 1].map(
    (p) => sample[Math.round(p * (sample.length - 1))],
  );
  const bin = (value: number) => Math.round((x(value) / width) * BINS);
  const density = new Float32Array(BINS + 1);
  for (const value of sample) density[bin(value)]++;
  blur(density, sample.length < 300 ? 2 : 1);
  const scale = height / 2 / (max(density) ?? 1);
  const bins = range(bin(lowest), bin(highest) + 1);
  const side = (sign: number) => bins.map((i) => `${(i * width) / BINS},${(sign * density[i] * scale).toFixed(1)}`);
  return (
    <g>
      <title>{`median ${number(median)}, quartiles ${number(lower)} and ${number(upper)}`}</title>
      <polygon
        points={[...side(1), ...side(-1).reverse()].join(" ")}
        fill={color}
        fill-opacity={0.6}
        stroke={color}
        stroke-width={0.7}
      />
      <path d={`M${x(lower)} 0H${x(upper)}`} stroke={INK} stroke-width={2.5} />
      <circle cx={x(median)} r={2.4} fill="#fff" stroke={INK} />
    </g>
  );
}
