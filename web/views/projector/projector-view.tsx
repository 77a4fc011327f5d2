import { batch } from "@preact/signals";
import { useState } from "preact/hooks";
import type { EmbeddingSource } from "#api";
import { checkpoints, type Named } from "../../state/units.ts";
import { EmptyState, ProblemNote, Subject } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { type Choice, choiceNamed, sources } from "./choices.ts";
import { ProjectionPane } from "./projection.tsx";
import { chosenPoint, embeddingName, normalises, sourceName } from "./settings.ts";
import { useProjection } from "./use-projection.ts";
import "./projector.css";

type LoadProps = { owner: Named<unknown>; source: EmbeddingSource; config: Choice["config"] };

function Loading({ owner, source, config, onCancel }: LoadProps & { onCancel: () => void }) {
  const { projection, step, problem } = useProjection(owner, source, normalises.value);
  const label =
    step?.isReading === false ? "Finding the principal components" : "Reading the points";
  if (problem) {
    return (
      <EmptyState>
        <ProblemNote problem={problem} />
        {sources.value.length > 1 && "Another checkpoint or embedding can be chosen above."}
      </EmptyState>
    );
  }
  return (
    <div class="projector-body stack">
      {projection && <ProjectionPane projection={projection} config={config} isStale={!!step} />}
      {(step || !projection) && (
        <div class="projector-progress stack">
          <EmptyState>
            <p role="status">{label}…</p>
            <progress aria-label={label} max={1} {...(step && { value: step.share })} />
            <button type="button" class="button" onClick={onCancel}>
              Cancel
            </button>
          </EmptyState>
        </div>
      )}
    </div>
  );
}

function Cancellable(props: LoadProps) {
  const [isCancelled, setCancelled] = useState(false);
  if (!isCancelled) return <Loading {...props} onCancel={() => setCancelled(true)} />;
  return (
    <EmptyState>
      The projection was cancelled.
      <button type="button" class="button" onClick={() => setCancelled(false)}>
        Start again
      </button>
    </EmptyState>
  );
}

function Chosen({ choice }: { choice: Choice }) {
  const { points, config } = choice;
  if ("problem" in points) {
    return (
      <EmptyState>
        <ProblemNote problem={points.problem} />
      </EmptyState>
    );
  }
  const { owner, source } = points;
  const key = JSON.stringify([owner.id, source, config?.embedding]);
  return <Cancellable key={key} owner={owner} source={source} config={config} />;
}

export function ProjectorView() {
  const all = sources.value;
  const source = all.find(({ name }) => name === sourceName.value) ?? all[0];
  const { value: choices, problem } = useQuery(
    () => source?.choices(),
    [source?.open, checkpoints.value],
  );
  const choice =
    choiceNamed(choices ?? [], embeddingName.value) ??
    choices?.reduce<Choice | undefined>(
      (best, next) => (best && best.merit >= next.merit ? best : next),
      undefined,
    );
  const stem = (name = "") => name.replace(/:\d+$/, "");

  // Another step of the same embedding has the same points, so the selection stays.
  const choose = (name: string) =>
    batch(() => {
      if (stem(name) !== stem(choice?.name)) chosenPoint.value = -1;
      embeddingName.value = name;
    });
  const chooseSource = (name: string) =>
    batch(() => {
      embeddingName.value = choice?.name ?? "";
      sourceName.value = name;
    });
  const from = choice && "owner" in choice.points ? choice.points : undefined;
  const origin = choice?.config?.embedding.vectors ?? (choice?.config && from?.owner.name);
  return (
    <div class="projector stack">
      <div class="toolbar">
        {source && (
          <Subject
            label="Config or checkpoint"
            value={source.name}
            options={all.map(({ name }) => [name, name])}
            onChange={chooseSource}
          />
        )}
        {choices && choice && (
          <Subject
            label="Embedding"
            value={choice.name}
            options={choices.map(({ name, title }) => [name, title])}
            onChange={choose}
          />
        )}
        {origin && <span class="muted clipped">from {origin}</span>}
      </div>
      <ProblemNote problem={problem} />
      {choice && <Chosen choice={choice} />}
      {choices?.length === 0 && <EmptyState>This config lists no embeddings.</EmptyState>}
    </div>
  );
}
