// biome-ignore-all lint/a11y/noNoninteractiveTabindex: a pane that scrolls must take the keys.
import { counted } from "../../engine/format.ts";
import { formatMicros } from "../../engine/memory.ts";
import { type Judged, verdictOf } from "../../state/profile-verdicts.ts";
import {
  baselineName,
  baselineProfile,
  currentProfile,
  type OpenProfile,
  profileRange,
  profileSpan,
  showProfile,
  traces,
} from "../../state/profiles.ts";
import { setter } from "../../state/setter.ts";
import { Dropdown, ProblemNote, Subject, Waiting } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Comparison } from "./comparison.tsx";
import { RangeDetails, SpanDetails } from "./details.tsx";
import { Lanes } from "./lanes.tsx";
import { Ops } from "./ops.tsx";
import { RankList } from "./ranks.tsx";
import { LabelledSplit } from "./split-bar.tsx";
import { Steps } from "./steps.tsx";
import "./profile.css";

function Verdict({ profile: { diagnosis, outline } }: { profile: Judged }) {
  return (
    <section class="profile-verdict" aria-label="Verdict">
      <h2>{diagnosis.headline}</h2>
      {diagnosis.bottleneck && (
        <LabelledSplit split={outline.verdict.counted} steps={outline.verdict.counted_steps} />
      )}
      <div>
        <ul aria-label="Evidence">
          {diagnosis.evidence.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
        <div>
          <h3>What to try</h3>
          {diagnosis.advice.map((line) => (
            <p key={line}>{line}</p>
          ))}
        </div>
      </div>
    </section>
  );
}

function TimelinePair({ profile }: { profile: Judged }) {
  const [span, range] = [profileSpan.value, profileRange.value];
  const { value, problem } = useQuery(
    () => (span === null ? undefined : profile.unit.ask("profile.span", { span })),
    [profile.outline, span],
  );
  const chosen = span === null ? undefined : value;
  return (
    <div class="profile-pair profile-timeline">
      <Lanes profile={profile} chosen={chosen} />
      <section class="profile-side profile-details" aria-label="Details" tabIndex={0}>
        {span !== null && <ProblemNote problem={problem} />}
        {chosen ? (
          <SpanDetails profile={profile} span={chosen} />
        ) : range ? (
          <RangeDetails profile={profile} range={range} />
        ) : (
          <p class="muted">Choose a span, a step or a gap to see it here.</p>
        )}
      </section>
    </div>
  );
}

function Body({ open }: { open: OpenProfile }) {
  const { value: profile, problem } = useQuery(
    () => (open.isReading ? undefined : verdictOf(open)),
    [open.revision],
  );
  if (problem) return <ProblemNote problem={problem} />;
  if (!profile)
    return <Waiting>{open.isReading ? "Reading the profile" : "Working out the steps"}</Waiting>;
  const baseline = baselineProfile.value;
  const { span_count, duration_us } = profile.outline;
  return (
    <>
      <Verdict profile={profile} />
      <RankList profile={profile} />
      {baseline && <Comparison profile={profile} baseline={baseline} />}
      {span_count > 0 && (
        <>
          <Steps profile={profile} />
          <TimelinePair profile={profile} />
          <Ops profile={profile} />
          <p class="profile-more muted">
            {counted(span_count, "span")} in {formatMicros(duration_us)}.
          </p>
        </>
      )}
    </>
  );
}

export function ProfileView() {
  const open = currentProfile.value;
  if (!open) return null;
  const names = traces.value.map(({ name }) => name);
  return (
    <div class="profile stack">
      <div class="toolbar">
        <Subject
          label="Profile"
          value={open.name}
          options={names.map((name) => [name, name])}
          onChange={showProfile}
        />
        {names.length > 1 && (
          <Dropdown
            label="Compare with"
            value={baselineProfile.value?.name ?? ""}
            options={[
              ["", "Compare with…"],
              ...names
                .filter((name) => name !== open.name)
                .map((name) => [name, `Against ${name}`] as const),
            ]}
            onChange={setter(baselineName)}
          />
        )}
      </div>
      <div class="profile-body stack">
        <Body key={open.id} open={open} />
      </div>
    </div>
  );
}
