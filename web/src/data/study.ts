import type { Server } from "./server";
import type { FeatureName, Page } from "./page";
import { unpack } from "./unpack";

/** Something to colour cells by. */
export type Choice = { column: string } | (FeatureName & { imputed?: boolean });

/** A value for each drawn cell. With levels, the values are indices into them. */
export interface Variable {
  title: string;
  values: Float32Array;
  levels?: string[];
  counts?: number[];
  unit?: string;
  caption?: string;
}

/** The data behind a page: embedded in it for a report, and fetched on demand when there is a server. */
export class Study {
  private readonly loaded = new Map<string, Promise<Variable>>();

  constructor(
    readonly page: Page,
    readonly server?: Server,
  ) {}

  variable(choice: Choice): Promise<Variable> {
    if (!("column" in choice)) return this.feature(choice);
    const column = this.loaded.get(choice.column) ?? this.column(choice.column);
    this.loaded.set(choice.column, column);
    return column;
  }

  /** The features whose names hold the query, best first. */
  async search(query: string): Promise<FeatureName[]> {
    if (this.server) return this.server.search(query);
    const position = ({ name }: FeatureName) => name.toLowerCase().indexOf(query.toLowerCase());
    return (this.page.features ?? [])
      .filter((feature) => position(feature) >= 0)
      .map(({ modality, name }) => ({ modality, name }))
      .sort((a, b) => position(a) - position(b) || (query ? a.name.length - b.name.length : 0));
  }

  private async column(name: string): Promise<Variable> {
    const column = this.page.columns.find((column) => column.name === name);
    const packed = column?.values ?? (await this.server?.column(name));
    if (!column || !packed) throw new Error(`There is no column ${name}.`);
    return { title: name, levels: column.levels, counts: column.counts, values: await unpack(packed) };
  }

  private async feature(choice: FeatureName & { imputed?: boolean }): Promise<Variable> {
    const embedded = this.page.features?.find(
      ({ modality, name }) => modality === choice.modality && name === choice.name,
    );
    const feature = embedded ?? (await this.server?.feature(choice));
    if (!feature) throw new Error(`This report does not hold ${choice.name}.`);
    return {
      title: `${feature.name} (${feature.modality}${choice.imputed ? ", imputed" : ""})`,
      unit: feature.unit,
      caption: feature.caption,
      values: await unpack(feature.values),
    };
  }
}
