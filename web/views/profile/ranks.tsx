import { ranksAmong } from "../../engine/joining/ranks.ts";
import { formatMicros } from "../../engine/memory.ts";
import { type Judged, verdictsOf } from "../../state/profile-verdicts.ts";
import { showProfile, traces } from "../../state/profiles.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { Cell, ROW_PX, VirtualList } from "../../widgets/virtual-list.tsx";
import { SplitBar } from "./split-bar.tsx";

const MOST_ROWS = 8;

/** Nothing, unless other ranks of the profile's job are open. */
export function RankList({ profile: { id } }: { profile: Judged }) {
  const all = traces.value.filter(
    ({ summary }) => summary.rank !== null || summary.format === "xplane",
  );
  const { value: jobs } = useQuery(async () => ranksAmong(await verdictsOf(all)), [traces.value]);
  const job = jobs?.find(({ ranks }) => ranks.some(({ profile }) => profile.id === id));
  if (!job) return null;
  const { ranks, straggler, message } = job;
  const longest = Math.max(...ranks.map(({ step_us }) => step_us));
  const hasSteps = ranks.every(({ profile }) => profile.outline.verdict.counted_steps > 0);
  return (
    <section class="profile-ranks stack" aria-label="Ranks">
      <div class="toolbar">
        <h2>Ranks</h2>
        <p>{message}</p>
      </div>
      <div class="list-head">
        <span class="profile-step">Rank</span>
        <span class="profile-time">{hasSteps ? "Mean step" : "Time"}</span>
        <span class="profile-time" title="Whether or not computation hides them">
          Collectives
        </span>
      </div>
      <div class="stack" style={{ height: `${Math.min(ranks.length, MOST_ROWS) * ROW_PX + 2}px` }}>
        <VirtualList
          label="Ranks"
          count={ranks.length}
          selected={ranks.findIndex(({ profile }) => profile.id === id)}
          onSelect={(row) => showProfile(ranks[row]?.profile.name ?? "")}
        >
          {(row) => {
            const rank = ranks[row];
            return (
              rank && (
                <>
                  <Cell class="profile-step" title={rank.profile.name}>
                    {rank.label} {rank === straggler && <span class="flag is-bad">straggler</span>}
                  </Cell>
                  <Cell class="profile-time">{formatMicros(rank.step_us)}</Cell>
                  <Cell class="profile-time">{formatMicros(rank.collective_us)}</Cell>
                  <Cell class="profile-wide">
                    <SplitBar split={rank} fullUs={longest} />
                  </Cell>
                </>
              )
            );
          }}
        </VirtualList>
      </div>
    </section>
  );
}
