import { TriangleAlert } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { counted, formatCount } from "../engine/format.ts";
import { describeProblem } from "../engine/problem.ts";
import { problems } from "../state/loading.ts";
import { CopyButton } from "../widgets/controls.tsx";

const MOST_LISTED = 200;

export function NoticeList() {
  const lines = problems.value.map(describeProblem);
  return (
    <div class="notice-list">
      <ul>
        {lines.slice(0, MOST_LISTED).map((line, i) => (
          <li key={i}>{line}</li>
        ))}
        {lines.length > MOST_LISTED && (
          <li>And {formatCount(lines.length - MOST_LISTED)} more. Copy to see all.</li>
        )}
      </ul>
      <CopyButton label="Copy the notices" text={() => lines.join("\n")} />
    </div>
  );
}

export function NoticesButton() {
  const panel = useRef<HTMLDivElement>(null);
  const all = problems.value;
  // A drop that added nothing would otherwise seem to have been ignored.
  const failedDrops = all.filter(
    ({ code }) => code === "nothing_found" || code === "failed",
  ).length;
  useEffect(() => {
    if (failedDrops > 0) panel.current?.togglePopover(true);
  }, [failedDrops]);
  if (all.length === 0) return null;
  return (
    <>
      <button type="button" class="button notices-button" popovertarget="notices">
        <TriangleAlert size={14} />
        {counted(all.length, "notice")}
      </button>
      <div ref={panel} id="notices" class="notices-panel" popover="auto">
        <NoticeList />
      </div>
    </>
  );
}
