import { useEffect, useState } from "preact/hooks";
import { categoryColor } from "../color/colors";
import { usualLabels } from "../data/crosstabs";
import { findCategory, type Page } from "../data/page";
import type { Server } from "../data/server";
import { counted } from "../figures/text";
import { Problem, Progress, Section, Select } from "../ui/controls";
import { messageOf, useLoaded } from "../ui/hooks";

interface Props {
  page: Page;
  server: Server;
  /** Called with the column that now holds the names. */
  onSaved: (column: string) => Promise<void>;
}

/** A form that names the clusters and saves the names in the result. */
export function NamesSection({ page, server, onSaved }: Props) {
  const loaded = useLoaded(() => server.names(), [page]);
  const [wanted, setWanted] = useState("");
  const [edited, setEdited] = useState<string[]>();
  const [status, setStatus] = useState<{ text?: string; error?: string }>({});
  const unsaved = edited !== undefined && !status.text;
  useEffect(() => {
    if (!unsaved) return;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [unsaved]);

  const namings = loaded.value ?? [];
  const saved = namings.find(({ clusters }) => clusters === wanted) ?? namings.at(0);
  const clusters = findCategory(page, saved?.clusters);
  if (!saved || !clusters) {
    return (
      <Section id="names" title="Cluster names">
        <Progress of={loaded}>Loading…</Progress>
        {loaded.value && (
          <p class="hint">The saved names follow none of the clusterings, so they cannot be edited here.</p>
        )}
      </Section>
    );
  }
  const names = edited ?? saved.names;
  const labels = usualLabels(page, clusters);

  const save = async () => {
    setStatus({ text: "Saving…" });
    const column = await server.rename({ clusters: saved.clusters, names, were: saved.names });
    await onSaved(column);
    setStatus({ text: `Saved as the column ${column}, and in report.html.` });
  };
  const submit = (event: Event) => {
    event.preventDefault();
    save().catch((error: unknown) => setStatus({ error: messageOf(error) }));
  };
  const switchTo = (clustering: string) => {
    setWanted(clustering);
    setEdited(undefined);
  };
  return (
    <Section id="names" title="Cluster names">
      <form class="card" onSubmit={submit}>
        <div class="names">
          {clusters.levels.map((cluster, level) => (
            <label>
              <i style={{ background: categoryColor(level) }} />
              <b>{cluster}</b>
              <input
                value={names[level]}
                maxLength={100}
                placeholder={labels[level] ? `mostly ${labels[level]}` : counted(clusters.counts[level], "cell")}
                aria-label={`Name of cluster ${cluster}`}
                onInput={(event) => {
                  setEdited(names.with(level, event.currentTarget.value));
                  setStatus({});
                }}
              />
            </label>
          ))}
        </div>
        <div class="toolbar">
          <button type="submit" class="primary" disabled={!unsaved}>
            Save names
          </button>
          {namings.length > 1 && !unsaved && (
            <Select
              label="Clustering"
              options={namings.map(({ clusters }) => clusters)}
              value={saved.clusters}
              onChange={switchTo}
            />
          )}
          <span class="hint" role="status">
            {status.text ??
              "Clusters that share a name merge. The commands markers, map and export then use the names."}
          </span>
          <Problem text={status.error} />
        </div>
      </form>
    </Section>
  );
}
