import { categoryColor, MUTED, RULE } from "../color/colors";
import type { Grid as GridData } from "../data/page";
import { move, RowNames, Sheet } from "./parts";
import { counted, shorten, widest } from "./text";

/** Which modalities were measured in which batches. */
export function Grid({ grid: { batches, modalities, tiles } }: { grid: GridData }) {
  const names = batches.map(({ name }) => name);
  const compact = batches.length > 8;
  const [width, step] = compact ? [210, 24] : [132, 46];
  const [left, top] = [widest(names) + 14, 24];
  const tile = { x: 2, y: 2, width: width - 4, height: step - 4, rx: 4 };
  return (
    <Sheet
      width={left + modalities.length * width + 4}
      height={top + batches.length * step + 4}
      label="Batches by modalities"
    >
      <g transform={move(left, top)} text-anchor="middle">
        <RowNames names={names} step={step} />
        {modalities.map((name, column) => (
          <text x={(column + 0.5) * width} y={-8} font-weight="bold">
            {shorten(name, 18)}
          </text>
        ))}
        {batches.flatMap((_, row) =>
          modalities.map((_, column) => {
            const found = tiles.find(({ batch, modality }) => batch === row && modality === column);
            const color = categoryColor(column);
            const lines = found ? [counted(found.cells, "cell"), counted(found.features, "feature")] : ["not measured"];
            return (
              <g transform={move(column * width, row * step)}>
                {found ? (
                  <rect {...tile} fill={color} fill-opacity={0.16} stroke={color} />
                ) : (
                  <rect {...tile} fill="none" stroke={RULE} stroke-dasharray="3 3" />
                )}
                {(compact ? [lines.join(", ")] : lines).map((line, i, all) => (
                  <text
                    x={width / 2}
                    y={step / 2 + 4 + (i - (all.length - 1) / 2) * 15}
                    fill={found && i === 0 ? undefined : MUTED}
                  >
                    {line}
                  </text>
                ))}
              </g>
            );
          }),
        )}
      </g>
    </Sheet>
  );
}
