import type { PluginSample } from "#api";

const MOST_POINTS = 2 ** 32 - 1;

/** Reads "scalars=500,images=0". Returns null if the text is not of that form. */
export function parseSamples(text: string): PluginSample[] | null {
  const samples: PluginSample[] = [];
  for (const pair of text.split(",").filter((part) => part.trim() !== "")) {
    const [, plugin, size] = /^\s*([^=\s]+)\s*=\s*(\d+)\s*$/.exec(pair) ?? [];
    if (plugin === undefined) return null;
    samples.push({ plugin, size: Math.min(Number(size), MOST_POINTS) });
  }
  return samples;
}
