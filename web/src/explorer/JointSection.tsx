import { range } from "d3-array";
import { useMemo, useState } from "preact/hooks";
import { fit, makeCloud, type Point, toScreen } from "../cloud/geometry";
import { INK } from "../color/colors";
import { shade } from "../color/shading";
import type { Server } from "../data/server";
import type { Choice, Study } from "../data/study";
import { unpack } from "../data/unpack";
import { CellMap, CornerAxes, Labels } from "../figures/CellMap";
import type { Drawing } from "../figures/export";
import { shorten } from "../figures/text";
import { Figure, Progress, Section, Select } from "../ui/controls";
import { useLoaded, useSeen } from "../ui/hooks";

const LABEL_OFFSETS = [-12, 12];

/** Cell-ID's joint plot: cells and features on the same two axes. */
export function JointSection({ study, server, choice }: { study: Study; server: Server; choice: Choice }) {
  const { modalities } = study.page.grid;
  const [modality, setModality] = useState(modalities.includes("rna") ? "rna" : modalities[0]);
  const [axes, setAxes] = useState({ x: 0, y: 1 });
  const { ref, seen } = useSeen();
  const also = "modality" in choice && choice.modality === modality ? choice.name : undefined;

  const load = async () => {
    const plot = await server.joint({ modality, ...axes, also });
    const [x, y, groups] = await Promise.all([
      unpack(plot.x),
      unpack(plot.y),
      study.variable({ column: study.page.group }),
    ]);
    const places = plot.features.map(({ x, y }): Point => [x, y]);
    const cloud = makeCloud(x, y, places);
    const labels = plot.features.map(({ name }, i) => ({ text: shorten(name, 26), at: cloud.place(places[i]) }));
    const view = fit(cloud, 860, 600);
    const shading = shade(groups);
    const drawing: Drawing = (resolution) => (
      <CellMap {...{ cloud, shading, view, resolution }}>
        <CornerAxes view={view} names={[`Axis ${axes.x + 1}`, `Axis ${axes.y + 1}`]} />
        {labels.map(({ text, at }) => (
          <path d={`M${toScreen(view, at).join()}m0 -4.5l4.5 4.5l-4.5 4.5l-4.5 -4.5z`} fill={INK} stroke="#fff">
            <title>{text}</title>
          </path>
        ))}
        <Labels labels={labels} view={view} offsets={LABEL_OFFSETS} />
      </CellMap>
    );
    return { drawing, axes: plot.axes };
  };
  // Out of sight, the plot does not follow the feature on the map, whose colouring it would delay.
  const [shownAlso, setShownAlso] = useState({ also, ever: false });
  if (seen && (!shownAlso.ever || shownAlso.also !== also)) setShownAlso({ also, ever: true });
  const loaded = useLoaded(() => (shownAlso.ever ? load() : undefined), [study, modality, axes, shownAlso]);
  const shown = useMemo(() => loaded.value?.drawing(devicePixelRatio), [loaded.value]);

  const numbers = range(1, (loaded.value?.axes ?? 2) + 1).map(String);
  const controls = (
    <>
      <Select label="Features" options={modalities} value={modality} onChange={setModality} />
      <Select
        label="Across"
        options={numbers}
        value={numbers[axes.x]}
        onChange={(axis) => setAxes({ ...axes, x: Number(axis) - 1 })}
      />
      <Select
        label="Up"
        options={numbers}
        value={numbers[axes.y]}
        onChange={(axis) => setAxes({ ...axes, y: Number(axis) - 1 })}
      />
    </>
  );
  return (
    <Section id="joint" title="Cells and features together">
      <div ref={ref}>
        {loaded.value ? (
          <Figure
            name={`joint plot of cells and ${modality}`}
            controls={controls}
            drawing={loaded.value.drawing}
            shown={shown}
          >
            Each feature (◆) lies at the mean of the cells that have it, so it is nearest to the cells of which it is
            typical. Shown are the features nearest each group, and the one that colours the map.
          </Figure>
        ) : (
          <Progress of={loaded}>Placing the features…</Progress>
        )}
      </div>
    </Section>
  );
}
