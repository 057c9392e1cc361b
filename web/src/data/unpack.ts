import type { Packed } from "./page";

/** Restores a packed array, with NaN for what is missing. */
export async function unpack({ width, min, step, data }: Packed): Promise<Float32Array> {
  const text = atob(data);
  const deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());

  const values = new Float32Array(bytes.length / width);
  for (let i = 0; i < values.length; i++) {
    const code = width === 1 ? bytes[i] : bytes[i] | (bytes[values.length + i] << 8);
    values[i] = code === 0 ? NaN : min + (code - 1) * step;
  }
  return values;
}
