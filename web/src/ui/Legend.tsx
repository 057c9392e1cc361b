import { categoryColor } from "../color/colors";
import type { Shading } from "../color/shading";
import { LONGEST_KEY, shadingKey } from "../figures/CellMap";
import { Sheet } from "../figures/parts";
import { count } from "../figures/text";

interface Props {
  shading: Shading;
  chosen: number[];
  onChoose: (levels: number[]) => void;
}

/** The key beside the map. Its categories are buttons that select their cells. */
export function Legend({ shading, chosen, onChoose }: Props) {
  const { title, levels, counts } = shading.variable;
  if (!levels) {
    const key = shadingKey(shading, 0);
    return (
      <Sheet width={key.width} height={key.height} label={`Colour scale of ${title}`}>
        {key.node}
      </Sheet>
    );
  }
  const toggle = (level: number) =>
    onChoose(chosen.includes(level) ? chosen.filter((other) => other !== level) : [...chosen, level]);
  return (
    <div class="legend">
      <h3>{title}</h3>
      {levels.slice(0, LONGEST_KEY).map((name, level) => (
        <button aria-pressed={chosen.includes(level)} title={name} onClick={() => toggle(level)}>
          <i style={{ background: categoryColor(level, name) }} />
          <span>{name}</span>
          <small>{count(counts?.[level] ?? 0)}</small>
        </button>
      ))}
      {levels.length > LONGEST_KEY && <p class="hint">and {count(levels.length - LONGEST_KEY)} more</p>}
      {shading.gaps && <p class="hint">Grey cells have no value.</p>}
    </div>
  );
}
