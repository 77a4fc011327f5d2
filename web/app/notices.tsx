import { TriangleAlert } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { counted, formatCount } from "../engine/format.ts";
import { describeProblem } from "../engine/problem.ts";
import { isAskingForToken, launchedFolder } from "../state/launcher.ts";
import { addFolder, folders, problems, progress, whileLoading } from "../state/loading.ts";
import { CopyButton } from "../widgets/controls.tsx";

const MOST_LISTED = 200;

/** Reading goes on from where it stopped. */
function RetryButton() {
  const hasFailed = problems.value.some(({ code }) =>
    /^(unreadable|cancelled|failed|nothing_found)$/.test(code),
  );
  const onWeb = folders.value.filter((folder) => hasFailed && folder.listing.refetch);
  const withLosses = folders.value.filter((folder) =>
    folder.problems.some(({ code }) => /^(worker_died|interrupted|out_of_memory)$/.test(code)),
  );
  if (onWeb.length + withLosses.length === 0) return null;
  function retry() {
    for (const folder of withLosses) void whileLoading((load, stop) => folder.retry(stop, load));
    for (const folder of onWeb)
      if (folder.listing.refetch) void addFolder(folder.listing.refetch, folder);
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
