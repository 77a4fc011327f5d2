import { formatNumber } from "../../engine/format.ts";
import { compareOps, formatChange } from "../../engine/joining/op-comparison.ts";
import { formatMicros } from "../../engine/memory.ts";
import { shortOp } from "../../engine/op-names.ts";
import { totalOf } from "../../engine/step-parts.ts";
import { type Judged, verdictOf } from "../../state/profile-verdicts.ts";
import type { OpenProfile } from "../../state/profiles.ts";
import { ProblemNote, Waiting } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { opSearch } from "./settings.ts";
import { SplitBar } from "./split-bar.tsx";

export function Comparison({ profile, baseline }: { profile: Judged; baseline: OpenProfile }) {
  const { value, problem } = useQuery(async () => {
    if (baseline.isReading) return undefined;
    const before = await verdictOf(baseline);
    return { before, ...(await compareOps(before, profile)) };
  }, [profile.outline, baseline.revision]);
  if (problem) return <ProblemNote problem={problem} />;
  if (value?.before.id !== baseline.id) return <Waiting>Comparing</Waiting>;
  const { before, message, is_per_step } = value;
  const search = opSearch.value.toLowerCase();
  const ops = value.ops.filter(({ name }) => name.toLowerCase().includes(search));
  const sides = [before, profile].map(({ name, outline: { verdict } }, i) => ({
    name,
    title: i === 0 ? "Before" : "After",
    parts_us: verdict.counted.parts_us.map((us) => us / (is_per_step ? verdict.counted_steps : 1)),
  }));
  const fullUs = Math.max(...sides.map(totalOf));
  return (
    <section class="profile-comparison stack" aria-label="Comparison">
      <div class="toolbar">
        <h2>Comparison</h2>
        <p>{message}</p>
      </div>
      {sides.map((side) => (
        <p class="profile-compared" key={side.title} title={side.name}>
          <span class="profile-time">{side.title}</span>
          <SplitBar split={side} fullUs={fullUs} />
        </p>
      ))}
      <div class="list-head">
        <span class="profile-time">Change</span>
        <span class="profile-time">Before</span>
        <span class="profile-time">After</span>
        <span class="profile-calls">Calls</span>
        <span>
          Self time{is_per_step && " in a mean step"}
          {search && `, of ops with '${opSearch.value}'`}
        </span>
      </div>
      <VirtualList label="Ops by their change" count={ops.length}>
        {(row) => {
          const op = ops[row];
          return (
            op && (
              <>
                <Cell class="profile-time">{formatChange(op.change_us)}</Cell>
                {[op.before, op.after].map(({ count, self_us }, i) => (
                  <Cell key={i} class="profile-time">
                    {count > 0 ? formatMicros(self_us) : "none"}
                  </Cell>
                ))}
                <Cell class="profile-calls">
                  {formatNumber(op.before.count, 3)} → {formatNumber(op.after.count, 3)}
                </Cell>
                <Cell class="mono" title={op.name.slice(0, 1000)}>
                  {shortOp(op.name)}
                </Cell>
              </>
            )
          );
        }}
      </VirtualList>
    </section>
  );
}
