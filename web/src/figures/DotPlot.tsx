import { extent, max } from "d3-array";
import { INK, MUTED, dotRamp, RULE } from "../color/colors";
import type { Category, Marker } from "../data/page";
import { linear, move, Ramp, RAMP_WIDTH, RowLines, RowNames, Sheet } from "./parts";
import { number, percent, shorten, widest } from "./text";

const STEP = 18;
/** The radius for a share, given as a fraction of the share that fills a dot. */
const radius = (fraction: number) => Math.sqrt(fraction) * (STEP / 2 - 0.8);

interface Props {
  groups: Category;
  /** What to call each group. */
  names: string[];
  markers: Marker[];
  /** The marker to point out, and what a click on one does. An export has neither. */
  chosen?: string;
  onChoose?: (name: string) => void;
}

/** Groups by markers. A dot's area is the share of cells with the feature, and its colour their mean value. */
export function DotPlot({ groups, names, markers, chosen, onChoose }: Props) {
  const [width, height] = [markers.length * STEP, groups.levels.length * STEP];
  const genes = markers.map(({ gene }) => shorten(gene ?? "", 16));
  const geneRoom = genes.some(Boolean) ? widest(genes) + 8 : 0;
  const [left, foot] = [widest(names) + 14, geneRoom + widest(markers.map(({ name }) => name)) + 16];
  // Few cells show any one peak, so the largest dot need not stand for all of them.
  const largest = max(markers, ({ share }) => max(share, (value) => value)) ?? 1;
  const full = [0.04, 0.2, 0.4, 0.6].find((share) => share >= largest) ?? 1;
  return (
    <Sheet
      width={left + width + RAMP_WIDTH + 50}
      height={Math.max(height + foot, 160)}
      label={`Markers of each ${groups.name}`}
    >
      <g transform={move(left, 4)}>
        <RowNames names={names} step={STEP} />
        <RowLines rows={groups.levels.length} step={STEP} width={width} />
        {markers.map((marker, i) => (
          <g transform={move(i * STEP, 0)} class={onChoose && "clickable"} onClick={() => onChoose?.(marker.name)}>
            <rect
              width={STEP}
              height={height + foot - 8}
              rx={3}
              fill="#0072b2"
              fill-opacity={marker.name === chosen ? 0.12 : 0}
            />
            {i > 0 && marker.group !== markers[i - 1].group && (
              <path d={`M0 0V${height}`} stroke={RULE} stroke-width={0.6} />
            )}
            <Dots marker={marker} groups={names} full={full} />
            <g transform={`${move(STEP / 2 + 4, height + 6)} rotate(-90)`} text-anchor="end">
              {marker.gene && <text>{genes[i]}</text>}
              <text x={-geneRoom} fill={geneRoom ? MUTED : INK}>
                {shorten(marker.name)}
              </text>
            </g>
          </g>
        ))}
        <rect width={width} height={height} fill="none" stroke={MUTED} stroke-width={0.8} />
        <g transform={move(width + 22, 0)}>
          <Key full={full} gaps={markers.some(({ mean }) => mean.includes(null))} />
        </g>
      </g>
    </Sheet>
  );
}

function Dots({ marker, groups, full }: { marker: Marker; groups: string[]; full: number }) {
  const [low = 0, high = 1] = extent(marker.mean, (mean) => mean);
  const scale = linear([low, high], [0, 1]);
  return (
    <g>
      {marker.mean.map((mean, row) => {
        const [y, share] = [(row + 0.5) * STEP, marker.share[row] ?? 0];
        if (mean === null) return <Cross x={STEP / 2} y={y} />;
        return (
          <circle
            cx={STEP / 2}
            cy={y}
            r={radius(share / full).toFixed(2)}
            fill={dotRamp(scale(mean))}
            stroke={INK}
            stroke-opacity={0.45}
            stroke-width={0.5}
          >
            <title>{`${marker.name} in ${groups[row]}: mean ${number(mean)}, above zero in ${percent(share)}`}</title>
          </circle>
        );
      })}
    </g>
  );
}

const Cross = ({ x, y }: { x: number; y: number }) => (
  <path d={`M${x - 2.5} ${y - 2.5}l5 5m0 -5l-5 5`} stroke={MUTED} stroke-width={0.7} />
);

function Key({ gaps, full }: { gaps: boolean; full: number }) {
  return (
    <g>
      <Ramp color={dotRamp} title="Mean, scaled by feature" low="lowest" high="highest" />
      <text y={74}>Cells above zero</text>
      {[0.25, 0.5, 0.75, 1].map((fraction, i) => (
        <g transform={move(10 + i * 33, 92)}>
          <circle r={radius(fraction)} fill={MUTED} />
          <text y={22} text-anchor="middle" font-size={11} fill={MUTED}>
            {Math.round(100 * fraction * full)}%
          </text>
        </g>
      ))}
      {gaps && (
        <g>
          <Cross x={5} y={138} />
          <text x={16} y={142}>
            not measured
          </text>
        </g>
      )}
    </g>
  );
}
