import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Problem, StepChoice } from "#api";
import { hasBatch, NO_BATCH, parseBatch, parseBytes } from "../../engine/memory.ts";
import { problemOf } from "../../engine/problem.ts";
import type { Named } from "../../state/units.ts";
import { Dropdown, EmptyState, ProblemNote, Waiting } from "../../widgets/controls.tsx";
import { download } from "../../widgets/download.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { HowToRecord } from "./how-to-record.tsx";
import { OwnerChoice } from "./owner-choice.tsx";
import { currentOwner, recordedOwners } from "./owners.ts";
import { RecordedMemoryView } from "./recorded-memory.tsx";
import { batchText, budgetText, changeStep, type Shown, stepName, stepNameOf } from "./settings.ts";
import { StepPanes } from "./step-panes.tsx";
import { Summary } from "./summary.tsx";
import "./memory.css";

const labelOf = ({ origin, tag }: StepChoice) =>
  origin === "trace" ? `Recorded: ${tag}` : `Estimate: ${origin === "graph" ? "the graph" : tag}`;

function WhatIf({ canVary }: { canVary: boolean }) {
  const [batch, budget] = [batchText.value, budgetText.value];
  return (
    <>
      <label class="memory-field" title={canVary ? undefined : NO_BATCH}>
        Batch
        <input
          class="text-box"
          inputMode="numeric"
          placeholder={canVary ? "1" : "fixed"}
          disabled={!canVary}
          aria-invalid={canVary && batch !== "" && parseBatch(batch) === null}
          value={canVary ? batch : ""}
          onInput={({ currentTarget }) =>
            changeStep(() => {
              batchText.value = currentTarget.value;
            })
          }
        />
      </label>
      <label class="memory-field">
        Budget
        <input
          class="text-box"
          placeholder="e.g. 16 GB"
          aria-invalid={budget !== "" && parseBytes(budget) === null}
          value={budget}
          onInput={({ currentTarget }) => {
            budgetText.value = currentTarget.value;
          }}
        />
      </label>
    </>
  );
}

function useStep(owner: Named<unknown>) {
  const name = stepName.value;
  const batch = parseBatch(batchText.value) ?? 1;
  const list = useQuery(() => owner.unit.ask("memory.choices", {}), [owner.revision]);
  const choices = list.value?.filter(({ is_empty }) => !is_empty);
  const choice = choices?.find((each) => stepNameOf(each) === name) ?? choices?.[0];
  const answer = useQuery(async () => {
    if (!choice) return undefined;
    const { origin, series } = choice;
    const source = { origin, series, batch: origin === "trace" ? 1 : batch };
    const shown: Shown = { owner, source, step: await owner.unit.ask("memory.step", source) };
    return shown;
  }, [choice, batch]);
  return { choices, choice, shown: answer.value, problem: list.problem ?? answer.problem };
}

function OwnerView({ owner }: { owner: Named<unknown> }) {
  const { choices, choice, shown, problem } = useStep(owner);
  const [saveProblem, setSaveProblem] = useState<Problem>();
  const isRecorded = choices?.some(({ origin }) => origin === "trace") ?? true;
  const isEmpty = choices?.length === 0 || shown?.step.ops === 0;

  async function save({ source }: Shown) {
    try {
      const json = await owner.unit.ask("memory.chrome_trace", source);
      const name = `${owner.name} ${choice?.tag || "estimate"}.trace.json`;
      download(new Blob([json], { type: "application/json" }), name);
      setSaveProblem(undefined);
    } catch (error) {
      setSaveProblem(problemOf(error));
    }
  }

  return (
    <div class="memory stack">
      <div class="toolbar">
        <OwnerChoice value={owner.name} />
        {choices && choice && (
          <Dropdown
            label="Step"
            value={stepNameOf(choice)}
            options={choices.map((each) => [stepNameOf(each), labelOf(each)])}
            onChange={(name) =>
              changeStep(() => {
                stepName.value = name;
              })
            }
          />
        )}
        {shown?.step.estimate && <WhatIf canVary={hasBatch(shown.step)} />}
        <span class="spacer" />
        <button
          type="button"
          class="button"
          title="Chrome trace JSON, which Perfetto opens"
          disabled={!shown || isEmpty}
          onClick={() => shown && save(shown)}
        >
          <Download size={14} /> Save trace
        </button>
      </div>
      <ProblemNote problem={problem ?? saveProblem} />
      {isEmpty ? (
        <EmptyState>
          <p>{owner.name} has neither a step with timings nor ops to simulate.</p>
          <HowToRecord owner={owner} />
        </EmptyState>
      ) : shown ? (
        <>
          <Summary shown={shown} isRecorded={isRecorded} />
          <StepPanes key={`${shown.source.origin} ${shown.source.series}`} shown={shown} />
        </>
      ) : (
        !problem && <Waiting>Working out the step</Waiting>
      )}
    </div>
  );
}

export function MemoryView() {
  const owner = currentOwner.value;
  const profile = recordedOwners.value.find((one) => one === owner);
  if (profile) return <RecordedMemoryView key={profile.id} profile={profile} />;
  return owner ? <OwnerView key={owner.id} owner={owner} /> : null;
}
