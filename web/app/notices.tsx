import { TriangleAlert } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { counted, formatCount } from "../engine/format.ts";
import { describeProblem } from "../engine/problem.ts";
import { isAskingForToken, launchedFolder } from "../state/launcher.ts";
import { problems, progress, retries } from "../state/loading.ts";
import { CopyButton } from "../widgets/controls.tsx";

const MOST_LISTED = 200;

function RetryButton() {
  if (retries.value.length === 0) return null;
  function retry() {
    for (const attempt of retries.value) void attempt();
  }
  return (
    <button type="button" class="button" disabled={progress.value !== null} onClick={retry}>
      Try again
    </button>
  );
}

function TokenButton() {
  if (!launchedFolder.value?.needsToken) return null;
  const ask = () => {
    isAskingForToken.value = true;
  };
  return (
    <button type="button" class="button" onClick={ask}>
      Enter the token
    </button>
  );
}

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
      <RetryButton />
      <TokenButton />
      <CopyButton label="Copy the notices" text={() => lines.join("\n")} />
    </div>
  );
}

export function NoticesButton() {
  const panel = useRef<HTMLDivElement>(null);
  const all = problems.value;
  // A drop that added nothing would otherwise seem to have been ignored.
  const failedDrops = all.filter(({ code }) =>
    /^(nothing_found|failed|no_engine|bad_list|newer_version)$/.test(code),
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
