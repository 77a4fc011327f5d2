import { useState } from "preact/hooks";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { AliveList } from "./alive-list.tsx";
import { ScopeList } from "./scope-list.tsx";
import { deviceName, instantUs, listKind, type Shown, scope } from "./settings.ts";
import { SlowestOps } from "./slowest-ops.tsx";
import { StepTimeline } from "./timeline.tsx";

const PAGE = 100;

export function StepPanes({ shown }: { shown: Shown }) {
  const { owner, source, step } = shown;
  const named = step.devices.findIndex(({ name }) => name === deviceName.value);
  const device = named < 0 ? step.worst_device : named;
  const [firstRow, setFirstRow] = useState(0);
  const at = {
    device,
    time_us: instantUs.value && Math.floor(instantUs.value),
    scope: scope.value,
    only_idle: listKind.value === "idle",
    skip: Math.max(Math.floor(firstRow / PAGE) - 1, 0) * PAGE,
    count: 3 * PAGE,
  };
  const { value: instant, problem } = useQuery(
    () => owner.unit.ask("memory.instant", { source, at }),
    [shown, ...Object.values(at)],
  );
  return (
    <div class={`memory-panes ${step.devices.length > 1 ? "has-several" : ""}`}>
      <StepTimeline shown={shown} device={device} instant={instant} />
      <SlowestOps shown={shown} />
      <ProblemNote problem={problem} />
      {instant && (
        <>
          <AliveList shown={shown} device={device} instant={instant} onFirstRow={setFirstRow} />
          <ScopeList instant={instant} />
        </>
      )}
    </div>
  );
}
