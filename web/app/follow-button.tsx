import { Radio, RefreshCwOff } from "lucide-preact";
import { HANDLE_GAP } from "../sources/drop.ts";
import { reloadInterval } from "../state/following.ts";
import { launchedFolder, readLaunchedFolder } from "../state/launcher.ts";
import { addFolder, folders } from "../state/loading.ts";
import type { OpenFolder } from "../state/open-folder.ts";
import { setter } from "../state/setter.ts";
import { Dropdown } from "../widgets/controls.tsx";
import { Popover } from "../widgets/popover.tsx";
import { chooseFolder } from "./intake.tsx";

const INTERVALS_S = [1, 5, 15, 60];

function FolderStatus({ folder }: { folder: OpenFolder }) {
  const { relist, refetch, noRefresh, isByHandles } = folder.listing;
  if (refetch) {
    return (
      <p>
        <b>{folder.origin}</b> is on the web, and is read once.{" "}
        <button type="button" class="link" onClick={() => addFolder(refetch, folder)}>
          Fetch what is new
        </button>
      </p>
    );
  }
  if (noRefresh) {
    return (
      <p>
        <b>{folder.origin}</b> {noRefresh}
      </p>
    );
  }
  if (!relist) {
    return (
      <p>
        <b>{folder.origin}</b> cannot be followed: the browser gave only a snapshot of it. A folder
        that is dropped on the page can be.{" "}
        <button type="button" class="link" onClick={() => chooseFolder(folder)}>
          Pick the folder again
        </button>
      </p>
    );
  }
  const state = folder.wasCancelled
    ? "was cancelled"
    : reloadInterval.value > 0
      ? "is followed"
      : "is read once";
  return (
    <p>
      <b>{folder.origin}</b> {state}.{" "}
      <button type="button" class="link" onClick={() => addFolder(relist, folder)}>
        Read what is new
      </button>
      {isByHandles && <span class="muted"> {HANDLE_GAP}</span>}
    </p>
  );
}

function LauncherStatus() {
  if (!launchedFolder.value) return null;
  const { name, isConnected, needsToken, wasCancelled } = launchedFolder.value;
  const lost = needsToken ? "needs the launcher's token" : "cannot be reached";
  const followed = reloadInterval.value > 0 ? "is followed by the launcher" : "is read once";
  return (
    <p>
      <b>{name}</b> {isConnected ? (wasCancelled ? "was cancelled" : followed) : lost}.{" "}
      <button type="button" class="link" onClick={readLaunchedFolder}>
        Read what is new
      </button>
    </p>
  );
}

export function FollowButton() {
  const seconds = Math.max(reloadInterval.value, 0);
  const {
    isConnected = true,
    needsToken = false,
    wasCancelled = false,
  } = launchedFolder.value ?? {};
  const isLive =
    seconds > 0 &&
    isConnected &&
    !wasCancelled &&
    folders.value.every((folder) => folder.listing.relist && !folder.wasCancelled);
  const choices = [...new Set([0, ...INTERVALS_S, seconds])].sort((a, b) => a - b);

  const label = isLive ? "Following" : isConnected || needsToken ? "Not following" : "Reconnecting";
  return (
    <Popover
      label={label}
      class="button follow-button"
      face={
        <>
          {isLive ? <Radio size={14} /> : <RefreshCwOff size={14} />}
          <span>{label}</span>
        </>
      }
    >
      <div class="follow-interval">
        Look for new data
        <Dropdown
          label="Look for new data"
          value={seconds}
          options={choices.map(
            (choice) => [choice, choice > 0 ? `every ${choice} s` : "never"] as const,
          )}
          onChange={setter(reloadInterval)}
        />
      </div>
      <LauncherStatus />
      {folders.value.map((folder) => (
        <FolderStatus key={folder.origin} folder={folder} />
      ))}
    </Popover>
  );
}
