import { counted } from "../../engine/format.ts";
import { formatMicros } from "../../engine/memory.ts";
import { placeOfGap, STANDING_NOTES, STANDING_TITLES } from "../../engine/profile-wording.ts";
import type { Judged } from "../../state/profile-verdicts.ts";
import { profileRange } from "../../state/profiles.ts";
import { EmptyState, ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Cell, ROW_PX, VirtualList } from "../../widgets/virtual-list.tsx";
import { showStretch, stretchOf } from "./settings.ts";
import { SplitBar } from "./split-bar.tsx";
import { usePages } from "./use-pages.ts";

const MOST_ROWS = 6;

const isSelected = (timed: Parameters<typeof stretchOf>[0]) =>
  String(stretchOf(timed)) === String(profileRange.value);

function StepList({ profile }: { profile: Judged }) {
  const { unit, outline } = profile;
  const { slow, longest_us } = outline.verdict;
  const { page, onRange } = usePages();
  const { value: steps = [], problem } = useQuery(
    () => unit.ask("profile.steps", page),
    [outline, page.skip],
  );
  const stepAt = (row: number) => steps[row - (steps[0]?.position ?? 0)];
  async function select(row: number) {
    const [step] = await unit.ask("profile.steps", { skip: row, count: 1 }).catch(() => []);
    if (step) showStretch(profile, step);
  }
  return (
    <section class="stack" aria-label="Steps">
      <div class="toolbar">
        <h2>{counted(outline.step_count, "step")}</h2>
        {slow && (
          <button type="button" class="link" onClick={() => showStretch(profile, slow)}>
            Show the slowest
          </button>
        )}
      </div>
      <ProblemNote problem={problem} />
      {outline.step_count === 0 ? (
        <EmptyState>The profile marks no steps.</EmptyState>
      ) : (
        <VirtualList
          label="Steps"
          count={outline.step_count}
          selected={[...steps, ...(slow ? [slow] : [])].find(isSelected)?.position}
          onSelect={select}
          onRange={onRange}
        >
          {(row) => {
            const step = stepAt(row);
            if (!step) return <Cell />;
            const { name, duration_us, standing, split } = step;
            return (
              <>
                <Cell class="profile-step mono" title={name}>
                  {name}
                </Cell>
                <Cell class="profile-time">{formatMicros(duration_us)}</Cell>
                <Cell class="profile-standing" title={STANDING_NOTES[standing]}>
                  {standing !== "usual" && (
                    <span class={`flag ${standing === "slow" ? "is-bad" : ""}`}>
                      {STANDING_TITLES[standing]}
                    </span>
                  )}
                </Cell>
                <Cell class="profile-wide">
                  <SplitBar split={split} fullUs={longest_us} />
                </Cell>
              </>
            );
          }}
        </VirtualList>
      )}
    </section>
  );
}

function GapList({ profile }: { profile: Judged }) {
  const { gaps, uses_device } = profile.outline.verdict;
  const selected = gaps.findIndex(isSelected);
  return (
    <section class="profile-side stack" aria-label="Gaps">
      <div class="toolbar">
        <h2>
          Longest gaps{" "}
          <span class="muted">{uses_device ? "with no kernel or copy" : "with no op"}</span>
        </h2>
      </div>
      {gaps.length === 0 ? (
        <EmptyState>There is none.</EmptyState>
      ) : (
        <VirtualList
          label="Longest gaps"
          count={gaps.length}
          selected={selected < 0 ? null : selected}
          onSelect={(row) => gaps[row] && showStretch(profile, gaps[row])}
        >
          {(row) => {
            const gap = gaps[row];
            const place = gap && [placeOfGap(gap), gap.step].filter(Boolean).join(", ");
            return (
              <>
                <Cell class="profile-time">{formatMicros(gap?.duration_us ?? 0)}</Cell>
                <Cell title={place}>{place}</Cell>
              </>
            );
          }}
        </VirtualList>
      )}
    </section>
  );
}

export function Steps({ profile }: { profile: Judged }) {
  const rows = Math.min(Math.max(profile.outline.step_count, 3), MOST_ROWS);
  return (
    <div class="profile-pair" style={{ "--height": `${rows * ROW_PX + 37}px` }}>
      <StepList profile={profile} />
      <GapList profile={profile} />
    </div>
  );
}
