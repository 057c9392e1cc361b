import { cumsum, sum } from "d3-array";
import { categoryColor, MUTED } from "../color/colors";
import type { Category } from "../data/page";
import { Axis, linearTicks, move, RowNames, Sheet, swatchKey } from "./parts";
import { count, counted, percent, widest } from "./text";

const WIDTH = 620;

/** A bar for each level of rows, divided into the shares of the parts. */
export function Stacks({ rows, parts, counts }: { rows: Category; parts: Category; counts: number[][] }) {
  const step = rows.levels.length > 8 ? 19 : 32;
  const [left, height] = [widest(rows.levels) + 14, rows.levels.length * step];
  const swatches = parts.levels.map((name, level) => ({ name, color: categoryColor(level, name) }));
  const key = swatchKey(parts.name, swatches, height + 44);
  const keyLeft = left + WIDTH + 104;
  return (
    <Sheet
      width={keyLeft + key.width}
      height={Math.max(height + 50, key.height + 4)}
      label={`Share of each ${parts.name} in each ${rows.name}`}
    >
      <g transform={move(left, 4)}>
        <RowNames names={rows.levels} step={step} />
        {counts.map((row, i) => {
          const [total, ends] = [sum(row), cumsum(row)];
          return (
            <g transform={move(0, i * step)}>
              {row.map(
                (cells, j) =>
                  cells > 0 && (
                    <rect
                      x={((ends[j] - cells) / total) * WIDTH}
                      y={2}
                      width={(cells / total) * WIDTH}
                      height={step - 4}
                      fill={swatches[j].color}
                      stroke="#fff"
                      stroke-width={0.6}
                    >
                      <title>{`${parts.levels[j]}: ${count(cells)} (${percent(cells / total)} of ${rows.levels[i]})`}</title>
                    </rect>
                  ),
              )}
              <text x={WIDTH + 8} y={step / 2 + 4} font-size={11} fill={MUTED}>
                {counted(total, "cell")}
              </text>
            </g>
          );
        })}
        <g transform={move(0, height + 3)}>
          <Axis
            width={WIDTH}
            title={`Share of cells, by ${rows.name}`}
            ticks={linearTicks([0, 100], WIDTH, (value) => `${value}%`)}
          />
        </g>
      </g>
      <g transform={move(keyLeft, 4)}>{key.node}</g>
    </Sheet>
  );
}
