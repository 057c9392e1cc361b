import { useMemo, useRef, useState } from "preact/hooks";
import { type Cloud, enclose, fitBesideAxes, type Point, toScreen, type View } from "../cloud/geometry";
import { groupLabels } from "../cloud/labels";
import { hasWebGL } from "../cloud/scatter";
import { INK } from "../color/colors";
import { shade } from "../color/shading";
import { isCategory } from "../data/page";
import type { Choice, Study, Variable } from "../data/study";
import { CellPanel } from "../explorer/CellPanel";
import { ContrastPanel } from "../explorer/ContrastPanel";
import { CellMap, CornerAxes, Labels, Points, SplitMap } from "../figures/CellMap";
import type { Drawing } from "../figures/export";
import { Sheet } from "../figures/parts";
import { count } from "../figures/text";
import { Downloads, Problem, Section, Select, Toggle } from "../ui/controls";
import { useLoaded, useSize } from "../ui/hooks";
import { Legend } from "../ui/Legend";
import { LiveMap } from "../ui/LiveMap";
import { Search } from "../ui/Search";

const MOST_PANELS = 120;
const webGL = hasWebGL();

/** What the reader has pointed at: one cell, a lasso, or categories of the legend. */
type Selection = { cell: number } | { polygon: Point[] } | { variable: Variable; levels: number[] };

interface Props {
  study: Study;
  cloud: Cloud;
  choice: Choice;
  onChoose: (choice: Choice) => void;
}

/** The UMAP with its controls, its key and, in the explorer, a panel about the selection. */
export function MapSection({ study, cloud, choice, onChoose }: Props) {
  const { page, server } = study;
  const [splitBy, setSplitBy] = useState("");
  const [labelled, setLabelled] = useState(true);
  const [lasso, setLasso] = useState(false);
  const [selection, select] = useState<Selection>();
  const [moved, setView] = useState<View>();
  const { ref, width, height } = useSize();
  const home = useMemo(() => fitBesideAxes(cloud, width, height), [cloud, width, height]);
  const view = useMemo(() => (moved ? { ...moved, width, height } : home), [moved, home]);

  const loaded = useLoaded(() => study.variable(choice), [study, choice]);
  const split = useLoaded(() => (splitBy ? study.variable({ column: splitBy }) : undefined), [study, splitBy]).value;
  const variable = loaded.value;
  const members = useMemo(() => selection && membersOf(selection, cloud), [selection]);
  const chosen = selection && "levels" in selection && selection.variable === variable ? selection.levels : undefined;
  const shading = useMemo(() => variable && shade(variable, chosen && members), [variable, chosen]);
  // Over a ramp, the labels stay those of the last groups that the cells were coloured by.
  const groups = useRef<Variable | undefined>(undefined);
  if (variable?.levels) groups.current = variable;
  const named = groups.current;
  const labels = useMemo(() => (named && labelled ? groupLabels(cloud, named) : []), [named, labelled]);

  const overlay = () => (
    <g>
      <CornerAxes view={view} />
      {selection && <Outline selection={selection} cloud={cloud} view={view} />}
      <Labels labels={labels} view={view} />
    </g>
  );
  const drawing: Drawing | undefined =
    shading &&
    ((resolution) =>
      split ? (
        <SplitMap {...{ cloud, shading, resolution, split }} room={view} keyed />
      ) : (
        <CellMap {...{ cloud, shading, resolution, view }}>{overlay()}</CellMap>
      ));
  const panels = useMemo(
    () =>
      shading &&
      split && (
        <SplitMap
          {...{ cloud, shading, split }}
          room={{ width: width - 16, height }}
          resolution={devicePixelRatio}
          keyed={false}
        />
      ),
    [shading, split, width, height],
  );
  const splits = page.columns
    .filter(isCategory)
    .filter(({ levels }) => levels.length > 1 && levels.length <= MOST_PANELS);

  return (
    <Section id="map" title="Map of cells">
      <figure onKeyDown={(event) => event.key === "Escape" && select(undefined)}>
        <div class="toolbar">
          <Select
            label="Colour by"
            options={page.columns.map(({ name }) => name)}
            value={"column" in choice ? choice.column : ""}
            none={"column" in choice ? undefined : choice.name}
            onChange={(column) => column && onChoose({ column })}
          />
          <Search study={study} onChoose={onChoose} />
          {page.imputes && !("column" in choice) && (
            <Toggle on={choice.imputed ?? false} onChange={(imputed) => onChoose({ ...choice, imputed })}>
              Imputed
            </Toggle>
          )}
          <Select
            label="Split by"
            options={splits.map(({ name }) => name)}
            value={splitBy}
            none="nothing"
            onChange={setSplitBy}
          />
          {!split && (
            <>
              <Toggle on={labelled} onChange={setLabelled}>
                Labels
              </Toggle>
              {server && webGL && (
                <Toggle on={lasso} onChange={setLasso}>
                  Lasso
                </Toggle>
              )}
              {moved && <button onClick={() => setView(undefined)}>Fit</button>}
            </>
          )}
          {drawing && (
            <Downloads name={`UMAP ${variable?.title ?? ""}${split ? ` by ${split.title}` : ""}`} drawing={drawing} />
          )}
        </div>
        <Problem text={loaded.error} />
        <div class="stage">
          <div class="plot" ref={ref} aria-busy={loaded.busy}>
            {panels && <div class="panels">{panels}</div>}
            {shading &&
              width > 0 &&
              (webGL ? (
                <LiveMap
                  {...{ cloud, shading, view, lasso }}
                  onView={setView}
                  onPick={(cell) => server && select({ cell })}
                  onLasso={(polygon) => server && select({ polygon })}
                >
                  {overlay()}
                </LiveMap>
              ) : (
                <Sheet width={width} height={height} label={`Map of cells coloured by ${shading.variable.title}`}>
                  <Points {...{ cloud, shading, view }} resolution={devicePixelRatio} />
                  {overlay()}
                </Sheet>
              ))}
          </div>
          <aside>
            {shading && (
              <Legend
                shading={shading}
                chosen={chosen ?? []}
                onChoose={(levels) => select(levels.length > 0 ? { variable: shading.variable, levels } : undefined)}
              />
            )}
          </aside>
          {server && (
            <aside class="inspector" aria-label="Selection" aria-live="polite">
              {selection && (
                <button class="close" aria-label="Clear the selection" onClick={() => select(undefined)}>
                  ×
                </button>
              )}
              {selection && "cell" in selection && (
                <CellPanel
                  server={server}
                  cell={selection.cell}
                  leading={[page.group, page.label]}
                  onChoose={onChoose}
                />
              )}
              {members && <ContrastPanel server={server} members={members} onChoose={onChoose} />}
              {!selection && <Invitation />}
            </aside>
          )}
        </div>
        <Caption study={study} variable={variable} still={split !== undefined} />
      </figure>
    </Section>
  );
}

function membersOf(selection: Selection, cloud: Cloud): Uint8Array | undefined {
  if ("cell" in selection) return undefined;
  if ("polygon" in selection) return enclose(cloud, selection.polygon);
  const levels = new Set(selection.levels);
  return new Uint8Array(cloud.x.length).map((_, cell) => Number(levels.has(selection.variable.values[cell])));
}

function Outline({ selection, cloud, view }: { selection: Selection; cloud: Cloud; view: View }) {
  if ("polygon" in selection) {
    const points = selection.polygon.map((point) => toScreen(view, point).join()).join(" ");
    return <polygon points={points} fill="none" stroke={INK} stroke-width={1.2} stroke-dasharray="5 3" />;
  }
  if (!("cell" in selection)) return null;
  const [cx, cy] = toScreen(view, [cloud.x[selection.cell], cloud.y[selection.cell]]);
  return (
    <g fill="none">
      <circle cx={cx} cy={cy} r={7} stroke="#fff" stroke-width={5} />
      <circle cx={cx} cy={cy} r={7} stroke={INK} stroke-width={2} />
    </g>
  );
}

function Invitation() {
  return (
    <div class="hint">
      <p>
        <b>Click a cell</b> for its signature in each modality.
      </p>
      <p>
        <b>Shift-drag a lasso</b> round some cells, or <b>click groups in the key</b>, for their markers.
      </p>
    </div>
  );
}

function Caption({ study: { page, server }, variable, still }: { study: Study; variable?: Variable; still: boolean }) {
  return (
    <figcaption>
      {variable?.caption && <b>{variable.caption} </b>}
      {page.drawn < page.cells && (
        <b>
          The figures of cells draw a sample: {count(page.drawn)} of {count(page.cells)} cells, with small clusters and
          batches kept. Cell counts and composition are of all cells.{" "}
        </b>
      )}
      Similar cells lie together; distances between islands mean little.{" "}
      {page.omitted && `To keep this file small, it leaves out the columns ${page.omitted.join(", ")}. `}
      {still && "Each panel has the cells of the others in grey."}
      {webGL ? (
        <span id="map-keys" hidden={still}>
          Click the map, then scroll to zoom and drag to move, or use <kbd>+</kbd> <kbd>-</kbd>, the arrow keys and{" "}
          <kbd>0</kbd>.{" "}
          {server && (
            <>
              <kbd>Enter</kbd> picks the cell in the middle.
            </>
          )}
        </span>
      ) : (
        <b role="status">
          This browser has WebGL turned off, so the map is a still picture. Colours, the key and downloads still work.
          To zoom and pick cells, turn on graphics acceleration in its settings, or use another browser.
        </b>
      )}
    </figcaption>
  );
}
