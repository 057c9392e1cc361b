import { useMemo, useState } from "preact/hooks";
import { isCategory } from "../data/page";
import type { Study } from "../data/study";
import { Violins } from "../figures/Violins";
import { Figure, Progress, Section, Select } from "../ui/controls";
import { useLoaded } from "../ui/hooks";

const MOST_VIOLINS = 120;

interface Props {
  study: Study;
  id: string;
  title: string;
  measures: string[];
  /** The column to group by at first. */
  by: string;
  children: string;
}

/** Violins of some numeric columns, grouped as the reader likes. */
export function Distributions({ study, id, title, measures, by, children }: Props) {
  const groupings = study.page.columns
    .filter(isCategory)
    .filter(({ name, levels }) => name === by || levels.length <= MOST_VIOLINS);
  const [grouping, setGrouping] = useState(by);
  const loaded = useLoaded(
    () => Promise.all([grouping, ...measures].map((column) => study.variable({ column }))),
    [study, grouping],
  );
  const variables = loaded.value;
  const drawing = useMemo(
    () => variables && (() => <Violins groups={variables[0]} measures={variables.slice(1)} />),
    [variables],
  );
  const shown = useMemo(() => drawing?.(), [drawing]);
  const controls = (
    <Select label="Group by" options={groupings.map(({ name }) => name)} value={grouping} onChange={setGrouping} />
  );
  return (
    <Section id={id} title={title}>
      {drawing ? (
        <Figure name={`${title} by ${grouping}`} {...{ controls, drawing, shown }}>
          {children} The dot is the median, and the bar spans the quartiles.
        </Figure>
      ) : (
        <Progress of={loaded}>Loading…</Progress>
      )}
    </Section>
  );
}
