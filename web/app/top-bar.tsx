import { FilePlus, FolderPlus, Moon, Sun, X } from "lucide-preact";
import { formatBytes } from "../engine/format.ts";
import { cancelLoading, progress } from "../state/loading.ts";
import { theme, toggleTheme } from "../state/settings.ts";
import { chosenView } from "../state/view.ts";
import { IconButton } from "../widgets/controls.tsx";
import { useHotkeys } from "../widgets/use-hotkeys.ts";
import { FollowButton } from "./follow-button.tsx";
import { chooseFiles, chooseFolder } from "./intake.tsx";
import { NoticesButton } from "./notices.tsx";
import { availableViews, currentView } from "./views.ts";

function Tabs() {
  const views = availableViews.value;
  const show = (position: number) => {
    chosenView.value = views.at(position % views.length)?.name ?? "";
  };
  useHotkeys(Object.fromEntries(views.map((_, i) => [i + 1, () => show(i)])));

  function onKeyDown(event: KeyboardEvent, position: number) {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move) return;
    show(position + move);
    [...document.querySelectorAll<HTMLElement>("[role=tab]")]
      .at((position + move) % views.length)
      ?.focus();
  }

  return (
    <div class="tabs" role="tablist" aria-label="Views">
      {views.map((view, i) => (
        <button
          key={view.name}
          type="button"
          role="tab"
          title={`Key ${i + 1}`}
          aria-controls="view"
          aria-selected={view === currentView.value}
          tabIndex={view === currentView.value ? 0 : -1}
          onClick={() => show(i)}
          onKeyDown={(event) => onKeyDown(event, i)}
        >
          {view.name}
        </button>
      ))}
    </div>
  );
}

function LoadProgress() {
  if (!progress.value) return null;
  const { current, bytes, bytesRead } = progress.value;
  return (
    <div class="load-progress">
      <span class="clipped muted">
        {current
          ? `Reading ${current}: ${formatBytes(bytesRead)} of ${formatBytes(bytes)}`
          : "Looking for runs and dumps…"}
      </span>
      <progress aria-label="Loading" max={1} {...(bytes > 0 && { value: bytesRead / bytes })} />
      <button type="button" class="button" onClick={cancelLoading}>
        Cancel
      </button>
    </div>
  );
}

export function TopBar() {
  const hasData = availableViews.value.length > 0;
  const isDark = theme.value === "dark";
  return (
    <header class="top-bar">
      <span class="brand">
        <img src="./icon.svg" alt="" width={18} height={18} />
        <span>Tensorloupe</span>
      </span>
      {hasData && <Tabs />}
      <span class="spacer" />
      <LoadProgress />
      {hasData && (
        <>
          <NoticesButton />
          <FollowButton />
          <IconButton icon={FolderPlus} label="Add a folder" onClick={() => chooseFolder()} />
          <IconButton icon={FilePlus} label="Add files" onClick={chooseFiles} />
          {/* Only a reload gives WebAssembly's memory back. */}
          <IconButton
            icon={X}
            label="Close everything"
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
