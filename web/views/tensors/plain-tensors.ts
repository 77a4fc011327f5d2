import type { TagSummary } from "#api";

const SHOWN_ELSEWHERE = new Set([
  "histograms",
  "images",
  "audio",
  "text",
  "pr_curves",
  "mesh",
  "custom_scalars",
  "hparams",
]);

/** Whether a tag has no plugin, or one that no other view knows. */
export function isPlainTensor({ plugin, is_scalar }: TagSummary): boolean {
  return !is_scalar && !SHOWN_ELSEWHERE.has(plugin) && !plugin.startsWith("graph_");
}
