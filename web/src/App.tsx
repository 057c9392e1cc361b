import { useEffect, useMemo, useState } from "preact/hooks";
import type { Cloud } from "./cloud/geometry";
import { findCategory, type Page } from "./data/page";
import { type Choice, Study } from "./data/study";
import { JointSection } from "./explorer/JointSection";
import { NamesSection } from "./explorer/NamesSection";
import { counted } from "./figures/text";
import { Composition } from "./sections/Composition";
import { Distributions } from "./sections/Distributions";
import { MapSection } from "./sections/MapSection";
import { MarkersSection } from "./sections/MarkersSection";
import { Methods } from "./sections/Methods";
import { Overview } from "./sections/Overview";

export function App({ first, cloud }: { first: Study; cloud: Cloud }) {
  const [study, setStudy] = useState(first);
  const { page, server } = study;
  const [choice, setChoice] = useState<Choice>({ column: page.label ?? page.group });
  useEffect(() => addEventListener("keydown", focusSearch), []);

  const groups = findCategory(page, page.group);
  const reload = async (column: string) => {
    if (server) setStudy(new Study(await server.page(), server));
    setChoice({ column });
  };
  // These sections do not depend on the choice, and are not drawn again for it.
  const summaries = useMemo(
    () => (
      <>
        {groups && page.markers && (
          <MarkersSection study={study} cloud={cloud} groups={groups} panels={page.markers} onChoose={setChoice} />
        )}
        {page.label && page.confidence && (
          <Distributions
            study={study}
            id="confidence"
            title="Confidence of labels"
            measures={page.confidence}
            by={page.label}
          >
            {page.kind === "map"
              ? "Confidence is higher where a cell's neighbours in the reference agree. A cell with a novelty above 1 is unlike any of them, and gets no label."
              : "Higher is surer. Check the markers of a label whose cells score low, or barely beat the runner-up."}
          </Distributions>
        )}
        {page.crosstabs && <Composition page={page} crosstabs={page.crosstabs} />}
        {page.quality && (
          <Distributions
            study={study}
            id="quality"
            title="Quality"
            measures={page.quality}
            by={page.grid.batches.length > 1 ? "batch" : page.group}
          >
            Grouped by cluster, these show one that is made of shallow, dying or doubled cells.
          </Distributions>
        )}
      </>
    ),
    [study],
  );
  return (
    <>
      <Header study={study} />
      <main>
        <MapSection study={study} cloud={cloud} choice={choice} onChoose={setChoice} />
        {server && <NamesSection page={page} server={server} onSaved={reload} />}
        <Overview page={page} />
        {summaries}
        {server && <JointSection study={study} server={server} choice={choice} />}
        <Methods page={page} />
      </main>
    </>
  );
}

function focusSearch(event: KeyboardEvent) {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
}

function Header({ study: { page, server } }: { study: Study }) {
  const links = {
    map: true,
    names: server,
    data: true,
    markers: page.markers,
    confidence: page.confidence,
    composition: page.crosstabs,
    quality: page.quality,
    joint: server,
    methods: true,
  };
  return (
    <header>
      <div>
        <h1>{page.title}</h1>
        <p>{summarize(page)}</p>
      </div>
      <nav aria-label="Sections">
        {Object.entries(links).map(([id, present]) => present && <a href={`#${id}`}>{id}</a>)}
      </nav>
    </header>
  );
}

function summarize(page: Page): string {
  const { batches, modalities, tiles } = page.grid;
  return [
    `scmosaic ${page.kind}`,
    counted(page.cells, "cell"),
    counted(batches.length, "batch", "batches"),
    modalities.filter((_, i) => tiles.some(({ modality }) => modality === i)).join(" + "),
  ].join(" · ");
}
