// The embeddings on offer: those that configs list, and every matrix of every checkpoint.

import { computed } from "@preact/signals";
import type { ConfiguredEmbedding, EmbeddingSource, Problem } from "#api";
import { shortKey } from "../../engine/checkpoint-health.ts";
import { formatShape } from "../../engine/format.ts";
import { makeProblem } from "../../engine/problem.ts";
import { checkpointsInOrder } from "../../state/checkpoint-link.ts";
import { checkpoints, type Named, type OpenCheckpoint, projectors } from "../../state/units.ts";
import { CONFIG_SUFFIX } from "./settings.ts";

export type OpenProjector = (typeof projectors.value)[number];

export type Choice = {
  /** Distinct within its source. */
  name: string;
  title: string;
  /** Where its points are, or why there are none. */
  points: { owner: Named<unknown>; source: EmbeddingSource } | { problem: Problem };
  /** What names its labels and pictures. */
  config: { projector: OpenProjector; embedding: ConfiguredEmbedding } | undefined;
  /** The highest is shown first. */
  merit: number;
};

export type Source = { name: string; open: Named<unknown>; choices(): Promise<Choice[]> };

const checkpointOf = (projector: OpenProjector): OpenCheckpoint | undefined =>
  checkpoints.value.find(
    ({ origin, unit }) =>
      origin === projector.origin && unit.plan.files[0] === projector.summary.checkpoint,
  );

async function matricesOf(owner: OpenCheckpoint, config?: Choice["config"]): Promise<Choice[]> {
  const matrices = await owner.unit.ask("embedding.matrices", {});
  const isSlot = ({ role }: { role: string }) => role !== "parameter";
  return matrices
    .toSorted((a, b) => Number(isSlot(a)) - Number(isSlot(b)))
    .map(({ id, key, path, shape, role }) => ({
      name: id,
      title: `${path} ${formatShape(shape)}`,
      points: { owner, source: { name: key, shape: [] } },
      config,
      merit: isSlot({ role }) ? 0 : (shape[0] ?? 0) * (/embed|wte/i.test(path) ? 1e9 : 1),
    }));
}

/** A link may name a checkpoint's matrix by its key, where the choice goes by its path. */
export const choiceNamed = (choices: readonly Choice[], wanted: string): Choice | undefined =>
  choices.find(({ name }) => name === wanted) ??
  choices.find(({ points }) => "source" in points && points.source.name === wanted);

async function configuredIn(projector: OpenProjector): Promise<Choice[]> {
  const checkpoint = checkpointOf(projector);
  const choices = new Map<string, Choice>();
  for (const [i, embedding] of projector.summary.embeddings.entries()) {
    const { name, vectors, shape } = embedding;
    const config = { projector, embedding };
    // Keras does not say which tensor it means, and the guess fails for a subclassed model.
    const isOfKeras = !vectors && checkpoint?.unit.plan.format === "keras";
    if ((!name || isOfKeras) && checkpoint) {
      const all = await matricesOf(checkpoint, config);
      const meant = choiceNamed(all, name);
      for (const choice of meant ? [meant] : all) {
        if (!choices.has(choice.name)) choices.set(choice.name, choice);
      }
      continue;
    }
    const owner = vectors ? projector : checkpoint;
    const problem =
      embedding.problem ??
      makeProblem("missing_file", projector.summary.checkpoint ?? "", "is not open.");
    const distinct = choices.has(name) ? `${name} (${i + 1})` : name;
    choices.set(distinct, {
      name: distinct,
      title: shortKey(distinct),
      points:
        owner && !embedding.problem
          ? { owner, source: { name: vectors ?? name, shape } }
          : { problem },
      config,
      // PyTorch adds one for each step, and the latest is the one of interest.
      merit: embedding.problem ? -1 : Number(/:(\d+)$/.exec(name)?.[1] ?? 0),
    });
  }
  return [...choices.values()];
}

/** An empty config only switches TensorBoard's projector on, for the checkpoints beside it. */
const isOfUse = ({ summary }: OpenProjector) =>
  summary.embeddings.length > 0 || !checkpoints.value.some((open) => open.summary.matrices > 0);

/** Configs come first, and then checkpoints from the latest back, and then data. */
export const sources = computed((): Source[] => [
  ...projectors.value.filter(isOfUse).map((open) => ({
    name: open.name + CONFIG_SUFFIX,
    open,
    choices: () => configuredIn(open),
  })),
  ...checkpointsInOrder.value
    .filter(({ summary }) => summary.matrices > 0)
    .reverse()
    .sort((a, b) => Number(a.summary.looks_like_data) - Number(b.summary.looks_like_data))
    .map((open) => ({ name: open.name, open, choices: () => matricesOf(open) })),
]);
