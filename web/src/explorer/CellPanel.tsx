import type { Server } from "../data/server";
import type { Choice } from "../data/study";
import { number } from "../figures/text";
import { Progress } from "../ui/controls";
import { useLoaded } from "../ui/hooks";

/** One cell: its columns, and its signature in each modality. */
export function CellPanel({
  server,
  cell,
  leading,
  onChoose,
}: {
  server: Server;
  cell: number;
  /** The columns to show without a click. */
  leading: (string | undefined)[];
  onChoose: (choice: Choice) => void;
}) {
  const loaded = useLoaded(() => server.cell(cell), [cell]);
  if (loaded.busy || !loaded.value) return <Progress of={loaded}>Finding this cell's signatures…</Progress>;
  const { barcode, batch, fields, signatures } = loaded.value;
  return (
    <div id="cell">
      <h3>{barcode}</h3>
      <details>
        <summary>
          {[
            batch,
            ...fields.filter(({ name }) => leading.includes(name)).map(({ name, value }) => `${name} ${value}`),
          ].join(" · ")}
        </summary>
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
            {features.map(({ name, gene, distance }) => (
              <button title={`distance ${number(distance)}`} onClick={() => onChoose({ modality, name })}>
                {name} {gene && <small>{gene}</small>}
              </button>
            ))}
          </div>
        </div>
      ))}
    </div>
  );
}
