import type { TagSummary } from "#api";

/** A mesh is logged as a tag for each part. That of its vertices stands for them all. */
export const holdsVertices = ({ plugin, tag }: TagSummary): boolean =>
  plugin === "mesh" && !/_(?:FACE|COLOR)$/.test(tag);

export const meshName = (tag: string): string => tag.replace(/_VERTEX$/, "");
