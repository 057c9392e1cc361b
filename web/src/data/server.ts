// The explorer's requests. The answers mirror the types of internal/explorer.
import type { Feature, FeatureName, Packed, Page } from "./page";

export interface Cell {
  batch: string;
  barcode: string;
  fields: { name: string; value: string }[];
  signatures: { modality: string; measured: boolean; features: { name: string; gene?: string; distance: number }[] }[];
}

export interface Contrast {
  sampled: boolean;
  modalities: {
    modality: string;
    features?: { name: string; gene?: string; score: number; inside: number; outside: number }[];
  }[];
}

export interface JointPlot {
  axes: number;
  x: Packed;
  y: Packed;
  features: { name: string; x: number; y: number }[];
}

export interface Naming {
  clusters: string;
  names: string[];
}

export class Server {
  private constructor(private readonly token: string) {}

  /**
   * Takes the secret from the address. It is kept in session storage, which
   * belongs to one tab and one port; a cookie would go to every port of the host.
   */
  static connect(): Server {
    if (location.hash.startsWith("#token=")) {
      sessionStorage.setItem("token", location.hash.slice("#token=".length));
      history.replaceState(null, "", location.pathname);
    }
    const token = sessionStorage.getItem("token");
    if (!token) throw new Error("Open the whole address that scmosaic view printed, including the part after #.");
    return new Server(token);
  }

  page = () => this.ask<Page>("page");
  column = (name: string) => this.ask<Packed>("column", { name });
  search = (query: string) => this.ask<FeatureName[]>("search", { query });
  feature = (feature: FeatureName & { imputed?: boolean }) => this.ask<Feature>("feature", feature);
  cell = (cell: number) => this.ask<Cell>("cell", { cell });
  contrast = (cells: number[]) => this.ask<Contrast>("contrast", { cells });
  joint = (request: { modality: string; axes?: number[]; also?: string }) => this.ask<JointPlot>("joint", request);
  names = () => this.ask<Naming[]>("names");
  rename = (request: Naming & { were: string[] }) => this.ask<string>("rename", request);

  private async ask<T>(name: string, request: object = {}): Promise<T> {
    const response = await fetch(`/api/${name}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" },
      body: JSON.stringify(request),
    }).catch(() => {
      throw new Error("scmosaic view does not answer. Is it still running?");
    });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as T;
  }
}
