import { useState } from "preact/hooks";
import type { FeatureName } from "../data/page";
import type { Study } from "../data/study";
import { useLoaded } from "./hooks";

const LONGEST_LIST = 50;

/** A box that finds features by name, as an ARIA combobox. */
export function Search({ study, onChoose }: { study: Study; onChoose: (feature: FeatureName) => void }) {
  const [query, setQuery] = useState("");
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  const found = useLoaded(() => (open ? study.search(query.trim()) : undefined), [study, query, open]);
  const matches = found.value?.slice(0, LONGEST_LIST) ?? [];

  const choose = (feature: FeatureName | undefined) => {
    if (!feature) return;
    onChoose(feature);
    setQuery("");
    setOpen(false);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const next = Math.max(Math.min(active + (event.key === "ArrowDown" ? 1 : -1), matches.length - 1), 0);
      setOpen(true);
      setActive(next);
      document.getElementById(`match-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && open) {
      // The list may still be that of an earlier keystroke.
      const list = found.busy ? study.search(query.trim()).catch(() => []) : Promise.resolve(matches);
      void list.then((features) => choose(features.at(active)));
    } else if (event.key === "Escape") {
      setOpen(false);
    }
  };
  const nothing = study.server
    ? "No feature has that name."
    : "No marker in this report has that name. scmosaic view searches all features.";

  return (
    <div class="search">
      <input
        id="search"
        role="combobox"
        aria-label="Find a feature"
        aria-expanded={open}
        aria-controls="matches"
        aria-activedescendant={open ? `match-${active}` : undefined}
        placeholder={study.server ? "Find a gene, peak or antibody  /" : "Find a marker  /"}
        autocomplete="off"
        spellcheck={false}
        value={query}
        onInput={(event) => {
          setQuery(event.currentTarget.value);
          setActive(0);
          setOpen(true);
        }}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      <ul
        id="matches"
        role="listbox"
        hidden={!open || (found.busy && !found.value)}
        onMouseDown={(event) => event.preventDefault()}
      >
        {matches.map((feature, i) => (
          <li id={`match-${i}`} role="option" aria-selected={i === active} onClick={() => choose(feature)}>
            {feature.name} <small>{feature.modality}</small>
          </li>
        ))}
        {matches.length === 0 && <li class="hint">{found.error ?? nothing}</li>}
      </ul>
    </div>
  );
}
