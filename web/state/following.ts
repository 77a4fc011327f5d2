// Looks at the open folders again and again, to follow a job that is still writing.
import { effect } from "@preact/signals";
import { launch, launchedSetting } from "./launch.ts";
import { folders, progress, publish } from "./loading.ts";
import { survey } from "./open-folder.ts";

/** In seconds. 0 or less reads once, as TensorBoard's flag of this name does. */
export const reloadInterval = launchedSetting("reload_interval", launch?.reload_interval, 5, {
  omitsDefault: true,
});

const SHORTEST_INTERVAL_S = 0.2;
const LONGEST_INTERVAL_S = 86_400;

async function lookAtFolders(): Promise<void> {
  const { signal } = new AbortController();
  for (const folder of folders.peek()) {
    const { listing } = folder;
    if (!listing.relist || folder.wasCancelled || progress.peek()) continue;
    const found =
      (await listing.kept?.reuse(survey)) ?? (await survey(await listing.relist(signal)));
    await folder.update(found);
    publish();
  }
}

/** The wait starts when a look ends, so that a slow folder never piles looks up. */
export function follow(lookAgain: () => Promise<void>): void {
  effect(() => {
    if (reloadInterval.value <= 0) return undefined;
    const waitMs =
      1000 * Math.min(Math.max(reloadInterval.value, SHORTEST_INTERVAL_S), LONGEST_INTERVAL_S);
    let isStopped = false;
    const look = async () => {
      if (isStopped) return;
      try {
        if (!document.hidden) await lookAgain();
      } finally {
        setTimeout(look, waitMs);
      }
    };
    setTimeout(look, waitMs);
    return () => {
      isStopped = true;
    };
  });
}

export const followFolders = (): void => follow(lookAtFolders);
