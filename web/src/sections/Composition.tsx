import { useState } from "preact/hooks";
import { countsOf } from "../data/crosstabs";
import { type Crosstab, findCategory, type Page } from "../data/page";
import { Stacks } from "../figures/Stacks";
import { Figure, Section, Select } from "../ui/controls";

interface Props {
  page: Page;
  crosstabs: Crosstab[];
}

/** The groups' shares in each batch and, if the batches have one, in each condition. */
export function Composition({ page, crosstabs }: Props) {
  const condition = page.columns.find(({ name, levels }) => {
    const ofBatches = countsOf(page, "batch", name);
    return (
      levels &&
      ofBatches &&
      levels.length < ofBatches.length &&
      ofBatches.every((row) => row.filter(Boolean).length <= 1)
    );
  });
  return (
    <Section id="composition" title="Composition">
      <Shares key={page.group} {...{ page, crosstabs }} within="batch">
        A group that one batch fills alone is either a type that only it has, or a batch effect. Its markers tell which.
      </Shares>
      {condition && (
        <Shares key={`${page.group} by condition`} {...{ page, crosstabs }} within={condition.name}>
          Batches are pooled here. Trust a difference only if it also holds from batch to batch above.
        </Shares>
      )}
    </Section>
  );
}

function Shares({ page, crosstabs, within, children }: Props & { within: string; children: string }) {
  const names = [...new Set(crosstabs.flatMap(({ rows, columns }) => [rows, columns]))];
  const [wanted, setWanted] = useState([page.label ?? page.group, within]);
  const [part, row] = new Set([...wanted, ...names].filter((name) => names.includes(name)));
  const [rows, parts, counts] = [findCategory(page, row), findCategory(page, part), countsOf(page, row, part)];
  if (!rows || !parts || !counts) return null;
  const controls = (
    <>
      <Select
        label="Share of"
        options={names}
        value={part}
        onChange={(name) => setWanted([name, name === row ? part : row])}
      />
      <Select
        label="In each"
        options={names}
        value={row}
        onChange={(name) => setWanted([name === part ? row : part, name])}
      />
      <button onClick={() => setWanted([row, part])}>Swap</button>
    </>
  );
  return (
    <Figure
      name={`${part} in each ${row}`}
      controls={controls}
      drawing={() => <Stacks rows={rows} parts={parts} counts={counts} />}
    >
      {row === within ? children : `Each bar is the cells of one value of ${row}, divided by ${part}.`}
    </Figure>
  );
}
