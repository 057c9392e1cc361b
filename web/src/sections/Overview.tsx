import type { Checks, Page } from "../data/page";
import { Bars } from "../figures/Bars";
import { Grid } from "../figures/Grid";
import { Figure, Section } from "../ui/controls";

/** What went in, and what the checks found. */
export function Overview({ page }: { page: Page }) {
  return (
    <Section id="data" title={page.checks ? "Data and checks" : "Data"}>
      <div class="pair">
        <Figure name="batches and modalities" drawing={() => <Grid grid={page.grid} />}>
          What was measured in each batch.
        </Figure>
        <div class="card findings" tabIndex={0} role="region" aria-label="Findings">
          {page.checks?.findings.map((finding, i) => (
            <p class={i === 0 ? "verdict" : "caution"}>{finding}</p>
          ))}
          {page.notes && <h3>What the run guessed, dropped or found</h3>}
          {page.notes?.map((note) => (
            <p class="note">{note}</p>
          ))}
        </div>
      </div>
      {page.checks && <Mixing checks={page.checks} />}
    </Section>
  );
}

function Mixing({ checks: { clusters, batches } }: { checks: Checks }) {
  if (!clusters || !batches) return null;
  const ofClusters = () => (
    <Bars
      title="Mixing of batches"
      full={1}
      names={clusters.map(({ cluster }) => cluster)}
      values={clusters.map(({ mixing }) => mixing)}
    />
  );
  const ofBatches = () => (
    <Bars
      title="Tie to the other batches"
      full={1}
      names={batches.map(({ batch }) => batch)}
      values={batches.map(({ tie }) => tie)}
    />
  );
  return (
    <div class="pair">
      <Figure name="mixing in each cluster" controls={<h3>Mixing in each cluster</h3>} drawing={ofClusters}>
        At 1, a cell's neighbours come from other batches as often as chance would have it. At 0, they never do.
      </Figure>
      <Figure name="tie of each batch" controls={<h3>Tie of each batch</h3>} drawing={ofBatches}>
        The same measure, over each batch's cells. A low tie is right for a batch whose cell types no other has.
      </Figure>
    </div>
  );
}
