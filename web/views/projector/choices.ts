// The embeddings on offer: those that configs list, and every matrix of every checkpoint.

import { computed } from "@preact/signals";
import type { ConfiguredEmbedding, EmbeddingSource, Problem } from "#api";
import { shortKey } from "../../engine/checkpoint-health.ts";
import { formatShape } from "../../engine/format.ts";
import { makeProblem } from "../../engine/problem.ts";
import { checkpointsInOrder } from "../../state/checkpoint-link.ts";
import { namerOf } from "../../state/tensor-names.ts";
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
  const nameOf = await namerOf(
    owner,
    matrices.map(({ key }) => key),
  );
  const isSlot = (key: string) =>
    /\.OPTIMIZER_SLOT|^optimizer\/|\/(Adam(_1)?|momentum|velocity)$/.test(nameOf(key));
  return matrices
    .toSorted((a, b) => Number(isSlot(a.key)) - Number(isSlot(b.key)))
    .map(({ key, shape }) => ({
      name: key,
      title: `${nameOf(key)} ${formatShape(shape)}`,
      points: { owner, source: { name: key, shape: [] } },
      config,
      merit: isSlot(key) ? 0 : (shape[0] ?? 0) * (/embed/i.test(nameOf(key)) ? 1e9 : 1),
    }));
}

async function configuredIn(projector: OpenProjector): Promise<Choice[]> {
  const checkpoint = checkpointOf(projector);
  const choices = new Map<string, Choice>();
  for (const [i, embedding] of projector.summary.embeddings.entries()) {
    const { name, vectors, shape } = embedding;
    const config = { projector, embedding };
    if (!name && checkpoint) {
      for (const choice of await matricesOf(checkpoint, config)) {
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

/** Configs come first, and then checkpoints from the latest back. */
export const sources = computed((): Source[] => [
  ...projectors.value.filter(isOfUse).map((open) => ({
    name: open.name + CONFIG_SUFFIX,
    open,
    choices: () => configuredIn(open),
  })),
  ...checkpointsInOrder.value
    .filter(({ summary }) => summary.matrices > 0)
    .reverse()
    .map((open) => ({ name: open.name, open, choices: () => matricesOf(open) })),
]);
