import { addressed, addressedChoice } from "../../state/address.ts";
import { followName } from "../../state/renames.ts";

const isAxes = (value: unknown): value is number[] =>
  Array.isArray(value) && value.length === 3 && value.every((n) => Number.isInteger(n) && n >= 1);

/** Tells a config from a checkpoint that is named after the same folder. */
export const CONFIG_SUFFIX = "/projector_config.pbtxt";

/** The config or checkpoint, and the embedding in it. */
export const sourceName = addressed("embeddings", "");
followName(sourceName, CONFIG_SUFFIX);
export const embeddingName = addressed("embedding", "");

export const method = addressedChoice("projection_method", ["pca", "umap", "tsne"]);

export const NEIGHBOUR_COUNTS = [5, 10, 15, 20, 30, 50];
const isNeighbourCount = (value: unknown): value is number =>
  NEIGHBOUR_COUNTS.some((count) => count === value);
/** About how many neighbours each method tries to keep near a point. */
export const neighbourCounts = {
  umap: addressed("umap_neighbours", 15, { accepts: isNeighbourCount }),
  tsne: addressed("perplexity", 30, { accepts: isNeighbourCount }),
};

export const space = addressedChoice("projection", ["2d", "3d"]);
/** The components along x, y and z, counted from 1. */
export const axes = addressed("components", [1, 2, 3], { accepts: isAxes });
export const normalises = addressed("unit_length", false);

/** Columns by name. Empty leaves the choice to the labels, and NO_COLUMN chooses none. */
export const colourColumn = addressed("colour_by", "");
export const nameColumn = addressed("label_by", "");
export const NO_COLUMN = "-";
export const showsNames = addressed("point_labels", true);
export const showsSprites = addressed("sprites", true);

export const search = addressed("point_search", "");
/** The selected point, or -1. */
export const chosenPoint = addressed("point", -1, {
  accepts: (value): value is number => Number.isInteger(value),
});
export const metric = addressedChoice("distance", ["cosine", "euclidean"]);
