import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { download, type Drawing } from "../figures/export";
import { type Loaded, messageOf } from "./hooks";

export function Section({ id, title, children }: { id: string; title: string; children: ComponentChildren }) {
  return (
    <section id={id} aria-labelledby={`${id}-title`}>
      <h2 id={`${id}-title`}>{title}</h2>
      {children}
    </section>
  );
}

interface SelectProps {
  label: string;
  options: string[];
  value: string | undefined;
  /** The text of a first option that stands for no choice. */
  none?: string;
  onChange: (value: string) => void;
}

export function Select({ label, options, value, none, onChange }: SelectProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <select aria-label={label} value={value ?? ""} onChange={(event) => onChange(event.currentTarget.value)}>
        {none && <option value="">{none}</option>}
        {options.map((option) => (
          <option key={option} value={option}>
            {option}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Toggle({ on, onChange, children }: { on: boolean; onChange: (on: boolean) => void; children: string }) {
  return (
    <button aria-pressed={on} onClick={() => onChange(!on)}>
      {children}
    </button>
  );
}

export function Downloads({ name, drawing }: { name: string; drawing: Drawing }) {
  const [error, setError] = useState<string>();
  const save = (format: "svg" | "png") => {
    setError(undefined);
    download(drawing, name, format).catch((error: unknown) => setError(messageOf(error)));
  };
  return (
    <span class="downloads">
      <Problem text={error} />
      {(["svg", "png"] as const).map((format) => (
        <button
          data-format={format}
          aria-label={`Save ${name} as ${format.toUpperCase()}`}
          onClick={() => save(format)}
        >
          ↓ {format.toUpperCase()}
        </button>
      ))}
    </span>
  );
}

interface FigureProps {
  name: string;
  drawing: Drawing;
  controls?: ComponentChildren;
  /** What to show on screen, where that differs from the export. */
  shown?: ComponentChildren;
  children: ComponentChildren;
}

/** A figure with its controls, its download buttons and, as children, its caption. */
export function Figure({ name, drawing, controls, shown, children }: FigureProps) {
  return (
    <figure>
      <div class="toolbar">
        {controls}
        <Downloads name={name} drawing={drawing} />
      </div>
      <div class="paper">{shown ?? drawing(devicePixelRatio)}</div>
      <figcaption>{children}</figcaption>
    </figure>
  );
}

export function Problem({ text }: { text: string | undefined }) {
  return text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null;
}

/** Says that something is on its way, or why it did not come. */
export function Progress({ of, children }: { of: Loaded<unknown>; children: string }) {
  return of.busy ? (
    <p class="hint" role="status">
      {children}
    </p>
  ) : (
    <Problem text={of.error} />
  );
}
