// What a page shows. These types mirror those of internal/report/page.go, where each field is explained.

export interface Packed {
  width: 1 | 2;
  min: number;
  step: number;
  data: string;
}

export interface Column {
  name: string;
  levels?: string[];
  counts?: number[];
  values?: Packed;
}

export interface FeatureName {
  modality: string;
  name: string;
}

export interface Feature extends FeatureName {
  unit: string;
  caption?: string;
  values: Packed;
}

export interface Tile {
  batch: number;
  modality: number;
  cells: number;
  features: number;
}

export interface Grid {
  batches: { name: string; cells: number }[];
  modalities: string[];
  tiles: Tile[];
}

export interface Crosstab {
  rows: string;
  columns: string;
  counts: number[][];
}

export interface Marker {
  name: string;
  gene?: string;
  group: number;
  mean: (number | null)[];
  share: (number | null)[];
  score: (number | null)[];
}

export interface Markers {
  modality: string;
  features: Marker[];
}

export interface Checks {
  findings: string[];
  clusters: { cluster: string; mixing: number }[] | null;
  batches: { batch: string; tie: number }[] | null;
}

export interface Page {
  title: string;
  kind: string;
  command: string;
  methods: string;
  references?: string[];
  notes?: string[];
  checks?: Checks;
  grid: Grid;
  cells: number;
  drawn: number;
  x: Packed;
  y: Packed;
  columns: Column[];
  omitted?: string[];
  group: string;
  label?: string;
  confidence?: string[];
  quality?: string[];
  crosstabs?: Crosstab[];
  markers?: Markers[];
  features?: Feature[];
  imputes?: boolean;
}

/** The label of cells that no name fits. */
export const UNASSIGNED = "unassigned";

/** A column whose values are categories. */
export type Category = Column & Required<Pick<Column, "levels" | "counts">>;

export const isCategory = (column: Column): column is Category => column.levels !== undefined;

export const findCategory = (page: Page, name: string | undefined) =>
  page.columns.filter(isCategory).find((column) => column.name === name);
