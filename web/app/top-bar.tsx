import { signal } from "@preact/signals";
import { FilePlus, FolderPlus, Moon, RotateCcw, Search, Share, Sun, X } from "lucide-preact";
import { formatBytes } from "../engine/format.ts";
import type { Progress } from "../engine/pool.ts";
import { waitingFor } from "../sources/waits.ts";
import { cancelLoading, progress } from "../state/loading.ts";
import { theme, toggleTheme } from "../state/settings.ts";
import { IconButton } from "../widgets/controls.tsx";
import { downloadedBytes, HAS_OWN_DATA } from "./addresses.ts";
import { PALETTE_KEYS, showDialog } from "./dialogs.tsx";
import { FollowButton } from "./follow-button.tsx";
import { chooseFiles, chooseFolder } from "./intake.tsx";
import { NoticesButton } from "./notices.tsx";
import { hasUpdate } from "./offline.ts";
import { Tabs, tabsWidth } from "./tabs.tsx";
import { availableViews } from "./views.ts";

/** The single file has no address for it but this one. */
const ICON = document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href;

/** The brand and the buttons, with a notice. It is fixed, so that the bar does not jump. */
const REST_OF_BAR_PX = 550;
/** The same, where the brand and the follow button go without their words. */
const TIGHT_REST_PX = 385;

const windowWidth = signal(innerWidth);
addEventListener("resize", () => {
  windowWidth.value = innerWidth;
});

function describeLoad({ current, bytes, bytesRead }: Progress): string {
  if (downloadedBytes.value > 0) return `Downloading: ${formatBytes(downloadedBytes.value)}`;
  if (current) return `Reading ${current}: ${formatBytes(bytesRead)} of ${formatBytes(bytes)}`;
  return waitingFor.value ? "Waiting…" : "Looking for data…";
}

function LoadProgress() {
  if (!progress.value) return null;
  const { bytes, bytesRead } = progress.value;
  return (
    <div class="load-progress">
      <span class="clipped muted">{describeLoad(progress.value)}</span>
      <progress aria-label="Loading" max={1} {...(bytes > 0 && { value: bytesRead / bytes })} />
      <button type="button" class="button" onClick={cancelLoading}>
        Cancel
      </button>
    </div>
  );
}

export function TopBar() {
  const hasData = availableViews.value.length > 0;
  const room = hasData ? windowWidth.value - tabsWidth(availableViews.value) : REST_OF_BAR_PX;
  const fit = room < TIGHT_REST_PX ? "is-crowded" : room < REST_OF_BAR_PX ? "is-tight" : "";
  const isDark = theme.value === "dark";
  return (
    <header class={`top-bar ${fit}`}>
      <span class="brand">
        <img src={ICON} alt="" width={18} height={18} />
        <span>Tensorloupe</span>
      </span>
      {hasData && <Tabs />}
      <span class="spacer" />
      <LoadProgress />
      {hasUpdate.value && (
        <button
          type="button"
          class="button is-on"
          title="A new version is ready. Dropped folders must be opened again."
          onClick={() => location.reload()}
        >
          Reload to update
        </button>
      )}
      {hasData && (
        <>
          <NoticesButton />
          <FollowButton />
          <IconButton
            icon={Search}
            label={`Go to anything (${PALETTE_KEYS})`}
            onClick={() => showDialog("Go to anything")}
          />
          <IconButton icon={FolderPlus} label="Add a folder" onClick={() => chooseFolder()} />
          <IconButton icon={FilePlus} label="Add files" onClick={chooseFiles} />
          <IconButton
            icon={Share}
            label="Save as HTML"
            onClick={() => showDialog("Save as HTML")}
          />
          {/* Only a reload gives WebAssembly's memory back. */}
          <IconButton
            icon={HAS_OWN_DATA ? RotateCcw : X}
            label={HAS_OWN_DATA ? "Start afresh" : "Close everything"}
            onClick={() => location.assign(location.pathname)}
          />
        </>
      )}
      <IconButton
        icon={isDark ? Sun : Moon}
        label={isDark ? "Light theme" : "Dark theme"}
        onClick={toggleTheme}
      />
    </header>
  );
}
