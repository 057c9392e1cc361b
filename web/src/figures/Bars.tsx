import { extent, nice } from "d3-array";
import { categoryColor, MUTED } from "../color/colors";
import { Axis, linear, linearTicks, move, RowNames, Sheet } from "./parts";
import { number, widest } from "./text";

const WIDTH = 320;
const STEP = 18;

interface Props {
  title: string;
  names: string[];
  values: (number | null)[];
  /** The end of the axis, where the values have a natural one. */
  full?: number;
}

/** A bar from zero for each group. A null is a value that was not measured. */
export function Bars({ title, names, values, full = 0 }: Props) {
  const [low = 0, high = 1] = extent([0, full, ...values], (value) => value);
  const domain = nice(low, high, 6);
  const x = linear(domain, [0, WIDTH]);
  const [left, height] = [widest(names) + 20, names.length * STEP];
  return (
    <Sheet width={left + WIDTH + 24} height={height + 50} label={title}>
      <g transform={move(left, 4)}>
        <RowNames names={names} step={STEP} />
        {values.map((value, row) =>
          value === null ? (
            <text x={x(0) + 6} y={(row + 0.5) * STEP + 4} font-size={11} fill={MUTED}>
              not measured
            </text>
          ) : (
            <rect
              x={x(Math.min(value, 0))}
              y={row * STEP + 2}
              width={Math.abs(x(value) - x(0))}
              height={STEP - 4}
              fill={categoryColor(row, names[row])}
            >
              <title>{`${names[row]}: ${number(value)}`}</title>
            </rect>
          ),
        )}
        <path d={`M${x(0)} 0V${height + 3}`} stroke={MUTED} />
        <g transform={move(0, height + 3)}>
          <Axis width={WIDTH} title={title} ticks={linearTicks(domain, WIDTH)} />
        </g>
      </g>
    </Sheet>
  );
}
