import { History, X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { formatTime } from "../engine/format.ts";
import { folderOfRecent } from "../sources/drop.ts";
import { forgetFolder, recentFolders, syncRecentFolders } from "../sources/recent.ts";
import { addFolder } from "../state/loading.ts";
import { IconButton } from "../widgets/controls.tsx";

export function RecentFolders() {
  useEffect(() => void syncRecentFolders(), []);
  if (recentFolders.value.length === 0) return null;
  return (
    <section class="recent-folders" aria-label="Recent folders">
      <h2>Recent folders</h2>
      <ul>
        {recentFolders.value.map((folder) => (
          <li key={folder.opened}>
            <button
              type="button"
              onClick={() => addFolder((signal) => folderOfRecent(folder, signal))}
            >
              <History size={14} />
              <span class="clipped">{folder.handle.name}</span>
              <span class="muted">{formatTime(folder.opened / 1000).slice(0, -3)}</span>
            </button>
            <IconButton
              icon={X}
              label={`Forget ${folder.handle.name}`}
              onClick={() => forgetFolder(folder)}
            />
          </li>
        ))}
      </ul>
    </section>
  );
}
