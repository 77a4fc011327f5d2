import { useState } from "preact/hooks";
import type { OutputRequest, Problem, SavePlan } from "#api";
import { capitalised, counted, formatBytes, formatCount } from "../../engine/format.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { plainFileName } from "../../widgets/download.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { save, saving } from "./saving.ts";

type Props = {
  checkpoint: OpenCheckpoint;
  request: OutputRequest;
  suggestedName: string;
  onDropEverywhere?: (path: string) => void;
};

/** The view already says which checkpoint this is about. */
const pathless = (problem: Problem | undefined) =>
  problem && { ...problem, path: "", message: capitalised(problem.message) };

function Contents({ plan, checkpoint, request, onDropEverywhere }: Props & { plan: SavePlan }) {
  const { tensors, objects } = checkpoint.summary;
  const all = tensors - (objects === null ? 0 : 1);
  const rest = plan.tensors - plan.first.length;
  const renamed = request.format === null && plan.renamed > 0;
  return (
    <>
      <details>
        <summary>
          <span role="status">
            Writes {plan.tensors < all && `${formatCount(plan.tensors)} of `}
            {counted(Math.max(all, plan.tensors), "tensor")}, {formatBytes(plan.bytes)}
            {renamed && `; ${formatCount(plan.renamed)} renamed`}
          </span>
        </summary>
        <ul class="save-box save-keys" aria-label="What will be written">
          {plan.first.map(({ key, former_key }) => (
            <li key={key} class="mono" title={key === former_key ? key : `was ${former_key}`}>
              {key}
            </li>
          ))}
          {rest > 0 && <li class="muted">and {formatCount(rest)} more</li>}
        </ul>
      </details>
      {plan.survivors.map(({ dropped, path }) => (
        <p key={dropped} class="save-note">
          <code>{dropped}</code> stays, because it is also <code>{path}</code>.{" "}
          <button type="button" class="link" onClick={() => onDropEverywhere?.(dropped)}>
            Drop it everywhere
          </button>
        </p>
      ))}
      {plan.notes.map((note) => (
        <p key={note} class="save-note">
          {note}
        </p>
      ))}
    </>
  );
}

/** Shows what a request would write, and saves it. */
export function SavePreview(props: Props) {
  const { checkpoint, request, suggestedName } = props;
  const [typedName, setName] = useState<string | null>(null);
  const asked = JSON.stringify([checkpoint.revision, request]);
  const { value, problem } = useQuery(
    async () => ({ asked, plan: await checkpoint.unit.ask("checkpoint.plan_save", request) }),
    [asked],
  );
  const name = plainFileName(typedName || suggestedName);
  const status = saving.value;
  const running = status && !status.problem ? status : null;
  const plan = value?.asked === asked && !running ? value.plan : null;
  function onSubmit(event: Event) {
    event.preventDefault();
    if (plan) void save(checkpoint.unit, request, name, plan.bytes);
  }
  return (
    <form class="save-outcome" onSubmit={onSubmit}>
      {value && <Contents plan={value.plan} {...props} />}
      {!value && !problem && <p class="muted">Working out what will be written…</p>}
      <ProblemNote problem={pathless(problem)} />
      <div class="save-row">
        <input
          class="text-box"
          aria-label="File name"
          spellcheck={false}
          value={typedName ?? name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
        <button type="submit" class="button primary" aria-disabled={!plan} disabled={!value}>
          Save .{request.format ?? "zip"}
        </button>
      </div>
      {running && (
        <div class="save-row">
          <progress aria-label="Saving" value={running.bytes} max={running.totalBytes} />
          <span class="muted">{formatBytes(running.bytes)}</span>
          <button type="button" class="link" onClick={running.cancel}>
            Cancel
          </button>
        </div>
      )}
      {status?.isCheckpoint === (request.format === null) && (
        <ProblemNote problem={status.problem} />
      )}
    </form>
  );
}
