import { useMemo } from "preact/hooks";
import type { Server } from "../data/server";
import type { Choice } from "../data/study";
import { counted, percent } from "../figures/text";
import { Progress } from "../ui/controls";
import { useLoaded } from "../ui/hooks";

/** The markers of the selected cells against all others. */
export function ContrastPanel({
  server,
  members,
  onChoose,
}: {
  server: Server;
  members: Uint8Array;
  onChoose: (choice: Choice) => void;
}) {
  const cells = useMemo(() => Array.from(members.keys()).filter((cell) => members[cell]), [members]);
  const loaded = useLoaded(() => server.contrast(cells), [cells]);
  const contrast = loaded.busy ? undefined : loaded.value;
  return (
    <div id="contrast">
      <h3>{counted(cells.length, "cell")} against the rest</h3>
      <Progress of={loaded}>Finding markers…</Progress>
      {contrast?.sampled && <p class="hint">Estimated from a sample of cells.</p>}
      {contrast?.modalities.map(({ modality, features }) =>
        features ? (
          <table>
            <thead>
              <tr>
                <th>{modality}</th>
                <th>score</th>
                <th title="Share of the selected cells above zero">in</th>
                <th title="Share of the other cells above zero">out</th>
              </tr>
            </thead>
            <tbody>
              {features.map(({ name, gene, score, inside, outside }) => (
                <tr>
                  <td>
                    <button title={name} onClick={() => onChoose({ modality, name })}>
                      {name}
                    </button>
                    {gene && <small>{gene}</small>}
                  </td>
                  <td>{score.toFixed(2)}</td>
                  <td>{percent(inside)}</td>
                  <td>{percent(outside)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        ) : (
          <p class="hint">No {modality} markers: too few of these cells, or of the others, have it measured.</p>
        ),
      )}
    </div>
  );
}
