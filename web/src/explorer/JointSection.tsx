import { range } from "d3-array";
import { useMemo, useRef, useState } from "preact/hooks";
import { fitBesideAxes, makeCloud, type Point } from "../cloud/geometry";
import { shade } from "../color/shading";
import type { JointPlot, Server } from "../data/server";
import type { Choice, Study } from "../data/study";
import { unpack } from "../data/unpack";
import { CellMap, CornerAxes, Labels } from "../figures/CellMap";
import type { Drawing } from "../figures/export";
import { shorten } from "../figures/text";
import { Figure, Progress, Section, Select } from "../ui/controls";
import { useLoaded, useSeen } from "../ui/hooks";

/** Cell-ID's joint plot: cells and features in one plane. */
export function JointSection({ study, server, choice }: { study: Study; server: Server; choice: Choice }) {
  const { modalities } = study.page.grid;
  const [modality, setModality] = useState(modalities.includes("rna") ? "rna" : modalities[0]);
  const [axes, setAxes] = useState<number[]>();
  // Out of sight, the plot does not follow the map's feature, whose colouring it would delay.
  const { ref, seen } = useSeen();
  const followed = useRef<Choice | undefined>(undefined);
  if (seen) followed.current = choice;
  const wanted = followed.current;
  const also = wanted && "modality" in wanted && wanted.modality === modality ? wanted.name : undefined;

  const load = async () => {
    const plot = await server.joint({ modality, axes, also });
    return { drawing: await draw(plot, study, axes), numbers: range(1, plot.axes + 1).map(String) };
  };
  const loaded = useLoaded(() => wanted && load(), [study, modality, axes, also, wanted !== undefined]);
  const shown = useMemo(() => loaded.value?.drawing(devicePixelRatio), [loaded.value]);

  const numbers = loaded.value?.numbers ?? [];
  const controls = (
    <>
      <Select label="Features" options={modalities} value={modality} onChange={setModality} />
      <Select
        label="Plane"
        options={["two axes"]}
        none="UMAP"
        value={axes && "two axes"}
        onChange={(plane) => setAxes(plane ? [0, 1] : undefined)}
      />
      {axes?.map((axis, i) => (
        <Select
          label={i === 0 ? "Across" : "Up"}
          options={numbers}
          value={numbers[axis]}
          onChange={(number) => setAxes(axes.with(i, Number(number) - 1))}
        />
      ))}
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
          <div class="toolbar">
            {loaded.error && controls}
            <Progress of={loaded}>Placing the features…</Progress>
          </div>
        )}
      </div>
    </Section>
  );
}

async function draw(plot: JointPlot, study: Study, axes?: number[]): Promise<Drawing> {
  const [x, y, groups] = await Promise.all([
    unpack(plot.x),
    unpack(plot.y),
    study.variable({ column: study.page.group }),
  ]);
  const places = plot.features.map(({ x, y }): Point => [x, y]);
  const cloud = makeCloud(x, y, places);
  const [view, shading] = [fitBesideAxes(cloud, 900, 620), shade(groups)];
  const labels = plot.features.map(({ name }, i) => ({
    text: shorten(name, 26),
    at: cloud.place(places[i]),
    spread: 0,
  }));
  return (resolution) => (
    <CellMap {...{ cloud, shading, view, resolution }}>
      <rect width={view.width} height={view.height} fill="#fff" opacity={0.4} />
      <CornerAxes view={view} names={axes?.map((axis) => `Axis ${axis + 1}`)} />
      <Labels labels={labels} view={view} marked />
    </CellMap>
  );
}
