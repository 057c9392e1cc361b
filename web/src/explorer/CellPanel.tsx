import type { Server } from "../data/server";
import type { Choice } from "../data/study";
import { number } from "../figures/text";
import { Progress } from "../ui/controls";
import { useLoaded } from "../ui/hooks";

/** One cell: its columns, and its signature in each modality. */
export function CellPanel({
  server,
  cell,
  onChoose,
}: {
  server: Server;
  cell: number;
  onChoose: (choice: Choice) => void;
}) {
  const loaded = useLoaded(() => server.cell(cell), [cell]);
  if (loaded.busy || !loaded.value) return <Progress of={loaded}>Finding this cell's signatures…</Progress>;
  const { barcode, batch, fields, signatures } = loaded.value;
  return (
    <div id="cell">
      <h3>{barcode}</h3>
      <details>
        <summary>A cell of {batch}</summary>
        <dl>
          {fields.flatMap(({ name, value }) => [
            <dt>{name}</dt>,
            <dd>{/^-?\d+\.\d{7,}$/.test(value) ? number(Number(value)) : value}</dd>,
          ])}
        </dl>
      </details>
      {signatures.map(({ modality, measured, features }) => (
        <div>
          <h4>
            {modality} signature {!measured && <small>not measured in this cell</small>}
          </h4>
          <div class="chips">
            {features.map(({ name, distance }) => (
              <button title={`distance ${number(distance)}`} onClick={() => onChoose({ modality, name })}>
                {name}
              </button>
            ))}
          </div>
        </div>
      ))}
    </div>
  );
}
