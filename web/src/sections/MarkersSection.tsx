import { greatest } from "d3-array";
import { useMemo, useState } from "preact/hooks";
import { type Cloud, fitBesideAxes } from "../cloud/geometry";
import { shade } from "../color/shading";
import { usualLabels } from "../data/crosstabs";
import type { Category, FeatureName, Markers } from "../data/page";
import type { Choice, Study } from "../data/study";
import { Bars } from "../figures/Bars";
import { CellMap, CornerAxes } from "../figures/CellMap";
import { DotPlot } from "../figures/DotPlot";
import type { Drawing } from "../figures/export";
import { Figure, Section, Select } from "../ui/controls";
import { useLoaded } from "../ui/hooks";

interface Props {
  study: Study;
  cloud: Cloud;
  onChoose: (choice: Choice) => void;
}

/** A dot plot for each modality, then one marker's score across the groups and its values on the map. */
export function MarkersSection({ groups, panels, ...props }: Props & { groups: Category; panels: Markers[] }) {
  const [chosen, setChosen] = useState({ modality: panels[0].modality, name: "" });
  const panel = panels.find(({ modality }) => modality === chosen.modality) ?? panels[0];
  const marker = panel.features.find(({ name }) => name === chosen.name) ?? telling(panel, groups);
  const feature = { modality: panel.modality, name: marker.name };
  const labels = usualLabels(props.study.page, groups);
  const names = groups.levels.map((level, i) => (labels[i] ? `${labels[i]} · ${level}` : level));

  const controls = (
    <>
      <Select
        label="Modality"
        options={panels.map(({ modality }) => modality)}
        value={panel.modality}
        onChange={(modality) => setChosen({ modality, name: "" })}
      />
      <Select
        label="Marker"
        options={panel.features.map(({ name }) => name)}
        value={marker.name}
        onChange={(name) => setChosen({ ...feature, name })}
      />
    </>
  );
  return (
    <Section id="markers" title="Markers">
      {panels.map(({ modality, features }) => (
        <Figure
          key={modality}
          name={`${modality} markers`}
          controls={<h3>{modality}</h3>}
          drawing={() => <DotPlot groups={groups} names={names} markers={features} />}
          shown={
            <DotPlot
              groups={groups}
              names={names}
              markers={features}
              chosen={modality === panel.modality ? marker.name : undefined}
              onChoose={(name) => setChosen({ modality, name })}
            />
          }
        >
          The best markers of each group in {groups.name}, over the cells that have {modality} measured.{" "}
          {labels.some(Boolean) && "Before a group stands the label of most of its cells. "}
          {features.some(({ gene }) => gene) && "Above a peak stands the gene that it is linked to. "}
          Click a marker to see it below.
        </Figure>
      ))}
      <div class="pair">
        <Figure
          name={`${marker.name} score`}
          controls={controls}
          drawing={() => <Bars title={`Score of ${marker.name}`} names={names} values={marker.score} />}
        >
          The score is the group's effect on the feature once batch effects are fitted, centred across groups.
        </Figure>
        <SmallMap {...props} feature={feature} />
      </div>
    </Section>
  );
}

/** The marker to show first: a strong one, of a large group. */
const telling = ({ features }: Markers, groups: Category) =>
  greatest(features, ({ group, score }) => (score[group] ?? 0) ** 2 * Math.sqrt(groups.counts[group])) ?? features[0];

function SmallMap({ study, cloud, onChoose, feature }: Props & { feature: FeatureName }) {
  const variable = useLoaded(() => study.variable(feature), [study, feature.modality, feature.name]).value;
  const [drawing, shown] = useMemo(() => {
    if (!variable) return [];
    const [shading, view] = [shade(variable), fitBesideAxes(cloud, 380, 340)];
    const drawing: Drawing = (resolution) => (
      <CellMap {...{ cloud, shading, view, resolution }}>
        <CornerAxes view={view} />
      </CellMap>
    );
    return [drawing, drawing(devicePixelRatio)] as const;
  }, [variable]);
  const enlarge = () => {
    onChoose(feature);
    document.getElementById("map")?.scrollIntoView();
  };
  if (!drawing) return null;
  return (
    <Figure
      name={`UMAP ${feature.name}`}
      controls={<button onClick={enlarge}>Show on the large map</button>}
      {...{ drawing, shown }}
    >
      Measured values, with the highest drawn on top.
    </Figure>
  );
}
