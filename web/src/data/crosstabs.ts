import { maxIndex, transpose } from "d3-array";
import { type Category, findCategory, type Page, UNASSIGNED } from "./page";

/** The number of cells with each level of one column and each level of another, if the page has it. */
export function countsOf({ crosstabs }: Page, rows: string, columns: string): number[][] | undefined {
  const find = (a: string, b: string) => crosstabs?.find((table) => table.rows === a && table.columns === b)?.counts;
  const turned = find(columns, rows);
  return turned ? transpose<number>(turned) : find(rows, columns);
}

/** For each numbered group, the label that most of its cells have. */
export function usualLabels(page: Page, groups: Category): (string | undefined)[] {
  const labels = findCategory(page, page.label);
  if (!labels) return [];
  return (countsOf(page, groups.name, labels.name) ?? []).map((row, group) => {
    const best = maxIndex(row);
    const telling = /^\d/.test(groups.levels[group]) && labels.levels[best] !== UNASSIGNED;
    return telling && 2 * row[best] > groups.counts[group] ? labels.levels[best] : undefined;
  });
}
