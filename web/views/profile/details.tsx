// Beside the timeline: the chosen span in full, or else the sum of the chosen stretch.
import type { PlacedSpan, SpanDetail, SpanKind, SpanReport } from "#api";
import { formatNumber } from "../../engine/format.ts";
import { formatMicros } from "../../engine/memory.ts";
import { shortOp } from "../../engine/op-names.ts";
import { FRAME_LINES } from "../../engine/profile-wording.ts";
import type { Judged } from "../../state/profile-verdicts.ts";
import type { Span } from "../../state/time-span.ts";
import { CopyButton, Facts, ProblemNote } from "../../widgets/controls.tsx";
import { StackList } from "../../widgets/stack-list.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { showSpan } from "./settings.ts";
import { LabelledSplit } from "./split-bar.tsx";

const MOST_LINKS = 8;

const KIND_TITLES: Record<SpanKind, string> = {
  operator: "Operator",
  range: "Named range",
  unmarked: "Span",
  runtime: "Runtime call",
  kernel: "Kernel",
  copy: "Copy",
  step: "Step",
  frame: "Python call",
  echo: "Range or wait on a stream",
  recording: "Recording",
};

const FACT_TITLES: Record<SpanDetail, string> = {
  none: "",
  shapes: "Shapes",
  types: "Types",
  stack: "Stack",
  op: "Op",
  module: "Module",
  grid: "Grid",
  block: "Block",
  occupancy: "Occupancy, %",
  bytes: "Bytes",
  collective: "Collective",
  elements: "Elements",
  group_size: "Group size",
  other: "Details",
};

export function SpanDetails({ profile, span }: { profile: Judged; span: SpanReport }) {
  const { place, name, kind, facts, callers, arrows, stack, source } = span;
  const links = (all: PlacedSpan[]) =>
    all.length > 0 && (
      <ul>
        {all.slice(0, MOST_LINKS).map((other) => (
          <li key={other.span}>
            <button
              type="button"
              class="link mono clipped"
              title={other.name}
              onClick={() => showSpan(profile, other)}
            >
              {shortOp(other.name)}
            </button>
          </li>
        ))}
        {all.length > MOST_LINKS && <li class="muted">and more</li>}
      </ul>
    );
  const launch = arrows.find(({ work }) => work.span === place.span)?.call;
  return (
    <>
      <h3>
        <span class="mono">{shortOp(name)}</span>
        <CopyButton label="Copy the whole name" text={() => name} />
      </h3>
      <Facts
        entries={{
          Kind: KIND_TITLES[kind],
          Length: formatMicros(place.duration_us),
          Start: `${formatNumber(place.start_us / 1000, 10)} ms`,
          "After its launch": launch && formatMicros(Math.max(place.start_us - launch.start_us, 0)),
          ...Object.fromEntries(
            facts.map(({ kind, value }) => [FACT_TITLES[kind], <code key={kind}>{value}</code>]),
          ),
          Source: source && <code>{source}</code>,
          [launch ? "Launched by" : "Inside"]: links(callers),
          Launches: !launch && links(arrows.map(({ work }) => work)),
        }}
      />
      {stack.length > 0 && (
        <details>
          <summary>Python stack</summary>
          <StackList frames={stack} source={source} />
          {profile.outline.has_frames && <p class="muted">{FRAME_LINES}</p>}
        </details>
      )}
    </>
  );
}

export function RangeDetails({ profile, range: [from, to] }: { profile: Judged; range: Span }) {
  const { value, problem } = useQuery(
    () => profile.unit.ask("profile.ops", { range_us: { from, to }, count: MOST_LINKS }),
    [profile.outline, from, to],
  );
  return (
    <>
      <h3>
        {formatMicros(to - from)} selected, from {formatMicros(from)}
      </h3>
      <ProblemNote problem={problem} />
      {value?.split && <LabelledSplit split={value.split} />}
      {value && value.ops.length > 0 && <h3>Most self time</h3>}
      <ul class="profile-groups">
        {value?.ops.map(({ id, name, self_us }) => (
          <li key={id}>
            <span class="profile-time">{formatMicros(self_us)}</span>
            <code class="clipped" title={shortOp(name)}>
              {shortOp(name)}
            </code>
          </li>
        ))}
      </ul>
    </>
  );
}
