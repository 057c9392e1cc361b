import { extent, nice } from "d3-array";
import { categoryColor, MUTED } from "../color/colors";
import { Axis, linear, linearTicks, move, RowNames, Sheet } from "./parts";
import { number, widest } from "./text";

const WIDTH = 320;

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
  const step = Math.min(Math.max(Math.floor(280 / names.length), 18), 28);
  const [left, height] = [widest(names) + 20, names.length * step];
  return (
    <Sheet width={left + WIDTH + 24} height={height + 50} label={title}>
      <g transform={move(left, 4)}>
        <RowNames names={names} step={step} />
        {values.map((value, row) =>
          value === null ? (
            <text x={x(0) + 6} y={(row + 0.5) * step + 4} font-size={11} fill={MUTED}>
              not measured
            </text>
          ) : (
            <rect
              x={x(Math.min(value, 0))}
              y={row * step + 3}
              width={Math.abs(x(value) - x(0))}
              height={step - 6}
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
