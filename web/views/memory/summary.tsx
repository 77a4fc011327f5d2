import { formatBytes, formatCount } from "../../engine/format.ts";
import {
  describeEstimate,
  describeFit,
  formatMicros,
  fullestDevice,
  hasBatch,
  hasVariables,
  MAX_BATCH,
  NO_BATCH,
  parseBatch,
  parseBytes,
  shortDevice,
} from "../../engine/memory.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { HowToRecord } from "./how-to-record.tsx";
import { batchText, budgetText, changeStep, type Shown } from "./settings.ts";

function Fit({ shown: { owner, source, step }, budget }: { shown: Shown; budget: number }) {
  const { value, problem } = useQuery(
    async () => ({
      budget,
      fit: await owner.unit.ask("memory.fit", { source, budget_bytes: budget }),
    }),
    [owner.revision, source.origin, source.series, budget],
  );
  if (problem) return <ProblemNote problem={problem} />;
  if (value?.budget !== budget) return <p class="muted">Trying batch sizes…</p>;
  const { batch, is_unbounded } = value.fit;
  const use = () =>
    changeStep(() => {
      batchText.value = String(batch);
    });
  return (
    <p role="status">
      {describeFit(step, value.fit, budget)}{" "}
      {batch !== null && batch !== source.batch && !is_unbounded && (
        <button type="button" class="link" onClick={use}>
          Show that batch
        </button>
      )}
    </p>
  );
}

function WhatIfAnswer({ shown }: { shown: Shown }) {
  const budget = parseBytes(budgetText.value);
  return (
    <>
      {hasBatch(shown.step) && batchText.value && parseBatch(batchText.value) === null && (
        <p class="is-bad">The batch must be a whole number from 1 to {formatCount(MAX_BATCH)}.</p>
      )}
      {budgetText.value && budget === null && (
        <p class="is-bad">The budget must be a size such as 16 GB or 512 MiB.</p>
      )}
      {budget !== null && <Fit shown={shown} budget={budget} />}
    </>
  );
}

export function Summary({ shown, isRecorded }: { shown: Shown; isRecorded: boolean }) {
  const { step, source } = shown;
  const worst = step.devices[step.worst_device];
  if (!worst) return null;
  const { estimate } = step;
  const fullest = hasVariables(step) && fullestDevice(step);
  return (
    <section class="memory-summary" aria-label="Summary">
      <p>
        <strong title={`${formatCount(worst.peak_bytes)} bytes`}>
          {estimate ? "Estimated peak" : "Peak"} {formatBytes(worst.peak_bytes)} on{" "}
          {shortDevice(worst.name)}
        </strong>
        {hasBatch(step) && ` for a batch of ${formatCount(source.batch)}`}, at{" "}
        {formatMicros(worst.peak_us)} in a {estimate && "simulated "}step of{" "}
        {formatMicros(step.duration_us)}.{" "}
        <span class="muted">
          Best case {formatBytes(worst.best_case_bytes)} (the largest op alone), worst case{" "}
          {formatBytes(worst.worst_case_bytes)} (nothing freed).
        </span>
      </p>
      {fullest && (
        <p>
          <strong title={`${formatCount(fullest.total_bytes)} bytes`}>
            Total {formatBytes(fullest.total_bytes)} on {shortDevice(fullest.name)}
          </strong>
          , with the {formatBytes(fullest.variable_bytes)} that variables and optimizer slots hold
          there all the time.
        </p>
      )}
      {estimate && <WhatIfAnswer shown={shown} />}
      {estimate && (
        <p class="muted">
          This is an estimate: it simulates one step
          {source.origin === "graph" && (
            <>
              , up to <code>{estimate.targets.join(", ")}</code>,
            </>
          )}{" "}
          on imagined devices. {describeEstimate(estimate).join(" ")} {!hasBatch(step) && NO_BATCH}
        </p>
      )}
      {!estimate && step.ops_in_graph === 0 && (
        <p class="muted">
          The run has no graph of these ops, so their consumers are unknown and the peak is too low.
          Pass the graph to the <code>FileWriter</code>.
        </p>
      )}
      {!isRecorded && (
        <details>
          <summary>No step's memory was recorded. How to record one</summary>
          <HowToRecord owner={shown.owner} />
        </details>
      )}
    </section>
  );
}
