import type { TagSummary } from "#api";

/** A mesh is logged as a tag for each part. That of its vertices stands for them all. */
export const holdsVertices = (tag: TagSummary): boolean => tag.holds_vertices;

/** tensorboardX ends the tag with the number of its part. */
export const meshName = (tag: string): string => tag.replace(/_(?:VERTEX|1)$/, "");
