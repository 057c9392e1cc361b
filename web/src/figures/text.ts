import { makeCanvas } from "../cloud/raster";

/** Figures use the fonts that journals ask for, which drawing programs also have. */
export const FONT = "Helvetica, Arial, sans-serif";
export const FONT_SIZE = 12;

const { context } = makeCanvas(1, 1);

export function textWidth(text: string, size = FONT_SIZE): number {
  context.font = `${size}px ${FONT}`;
  return context.measureText(text).width;
}

export const widest = (texts: string[]) => texts.reduce((width, text) => Math.max(width, textWidth(shorten(text))), 0);

/** Cuts the middle out of a long name, since names often differ only at the end. */
export function shorten(text: string, length = 32): string {
  const [letters, tail] = [Array.from(text), Math.floor(length / 3)];
  return letters.length > length
    ? [...letters.slice(0, length - tail - 1), "…", ...letters.slice(-tail)].join("")
    : text;
}

export const count = (value: number) => value.toLocaleString("en-US");
export const number = (value: number) =>
  value.toLocaleString(
    "en-US",
    Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );
export const percent = (share: number) => `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
export const counted = (value: number, one: string, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;
