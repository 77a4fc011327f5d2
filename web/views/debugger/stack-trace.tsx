import { useEffect, useState } from "preact/hooks";
import type { StackFrame, Value } from "#api";
import { counted, formatPlace } from "../../engine/format.ts";
import { CopyButton, ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { PlaceLink } from "./labels.tsx";
import { Section } from "./section.tsx";
import { type DumpProps, keyOf } from "./session.ts";
import { SourceExcerpt } from "./source-text.tsx";

function asTraceback(frames: StackFrame[]): string {
  const lines = frames.flatMap(({ place, text }) => [
    place
      ? `  File "${place.file_path}", line ${place.line}, in ${place.function || "<lambda>"}`
      : '  File "<unknown>"',
    ...(text.trim() ? [`    ${text.trim()}`] : []),
  ]);
  return ["Traceback (most recent call last):", ...lines, ""].join("\n");
}

/** Each of the user's frames alone, and each run of library frames together. */
function foldLibraries(frames: StackFrame[]): StackFrame[][] {
  const groups: StackFrame[][] = [];
  for (const frame of frames) {
    const last = groups.at(-1);
    if (frame.is_library && last?.[0]?.is_library) last.push(frame);
    else groups.push([frame]);
  }
  return groups;
}

/** The source line of a value's op, and its stack, in which another frame can be chosen. */
export function StackTrace({ dump, value }: DumpProps & { value: Value }) {
  const { value: frames, problem } = useQuery(
    () => dump.unit.ask("record.stack", value),
    [dump.summary, keyOf(value)],
  );
  const [picked, setPicked] = useState<number | null>(null);
  useEffect(() => setPicked(null), [keyOf(value)]);
  if (!frames) return <ProblemNote problem={problem} />;
  const chosen =
    frames[picked ?? -1] ??
    frames.findLast((frame) => frame.place && !frame.is_library) ??
    frames.at(-1);

  const renderFrame = (frame: StackFrame, i: number) => (
    <button
      key={i}
      type="button"
      class="frame"
      aria-current={frame === chosen}
      title={frame.place?.file_path}
      onClick={() => setPicked(frames.indexOf(frame))}
    >
      <span class="mono clipped">
        {frame.place ? frame.place.function || "<lambda>" : "unknown frame"}
      </span>
      <span class="muted">{formatPlace(frame.place)}</span>
    </button>
  );

  return (
    <>
      {chosen?.place && (
        <Section title="Source" action={<PlaceLink dump={dump} place={chosen.place} />}>
          <SourceExcerpt dump={dump} file={chosen.place.file} line={chosen.place.line} around={3} />
        </Section>
      )}
      <Section
        title="Stack"
        action={<CopyButton label="Copy as a Python traceback" text={() => asTraceback(frames)} />}
      >
        <div>
          {frames.length === 0 && <p class="muted">No stack is on record.</p>}
          {foldLibraries(frames).map((group, i) =>
            group[0]?.is_library ? (
              <details key={i} class="library-frames">
                <summary>{counted(group.length, "library frame")}</summary>
                {group.map(renderFrame)}
              </details>
            ) : (
              <div key={i}>{group.map(renderFrame)}</div>
            ),
          )}
        </div>
      </Section>
    </>
  );
}
