import { transpose } from "d3-array";
import { useState } from "preact/hooks";
import { type Crosstab, findCategory, type Page } from "../data/page";
import { Stacks } from "../figures/Stacks";
import { Figure, Section, Select } from "../ui/controls";

export function Composition({ page, crosstabs }: { page: Page; crosstabs: Crosstab[] }) {
  const names = [...new Set(crosstabs.flatMap(({ rows, columns }) => [rows, columns]))];
  const [wanted, setWanted] = useState([page.group, "batch"]);
  const part = names.includes(wanted[0]) ? wanted[0] : names[0];
  const row = [wanted[1], ...names].find((name) => name !== part && names.includes(name));

  const [rows, parts] = [findCategory(page, row), findCategory(page, part)];
  const table = crosstabs.find((table) => [row, part].every((name) => name === table.rows || name === table.columns));
  if (!rows || !parts || !table) return null;
  const counts = table.rows === row ? table.counts : transpose<number>(table.counts);
  const controls = (
    <>
      <Select
        label="Share of"
        options={names}
        value={part}
        onChange={(name) => setWanted([name, name === row ? part : rows.name])}
      />
      <Select
        label="In each"
        options={names}
        value={row}
        onChange={(name) => setWanted([name === part ? rows.name : part, name])}
      />
      <button onClick={() => setWanted([rows.name, part])}>Swap</button>
    </>
  );
  return (
    <Section id="composition" title="Composition">
      <Figure
        name={`${part} in each ${rows.name}`}
        controls={controls}
        drawing={() => <Stacks rows={rows} parts={parts} counts={counts} />}
      >
        A group that one batch fills alone is either a type that only it has, or a batch effect. Its markers tell which.
      </Figure>
    </Section>
  );
}
