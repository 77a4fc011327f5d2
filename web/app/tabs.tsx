import { useEffect, useRef } from "preact/hooks";
import { chosenView, type View } from "../state/view.ts";
import { useHotkeys } from "../widgets/use-hotkeys.ts";
import { availableViews, currentView } from "./views.ts";

/** The Overview has 0, and so the view that the page opens on has 1. */
const TABS_WITH_KEYS = 10;

/** In pixels, and roughly: tabs that turn out wider can be scrolled. */
export const tabsWidth = (views: View[]): number =>
  views.reduce((sum, { name }) => sum + 20 + 6.8 * name.length, 0);

export function Tabs() {
  const list = useRef<HTMLDivElement>(null);
  const views = availableViews.value;
  const current = currentView.value;
  const show = (position: number) => {
    chosenView.value = views.at(position % views.length)?.name ?? "";
  };
  useHotkeys(Object.fromEntries(views.map((_, i) => [i, () => show(i)])));
  useEffect(() => {
    const selected = list.current?.querySelector("[aria-selected=true]");
    selected?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [current, views.length]);

  function onKeyDown(event: KeyboardEvent, position: number) {
    const next = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    show(next);
    [...(list.current?.querySelectorAll("button") ?? [])].at(next % views.length)?.focus();
  }

  return (
    <div ref={list} class="tabs" role="tablist" aria-label="Views">
      {views.map((view, i) => (
        <button
          key={view.name}
          type="button"
          role="tab"
          title={i < TABS_WITH_KEYS ? `Key ${i}` : undefined}
          aria-controls="view"
          aria-selected={view === current}
          tabIndex={view === current ? 0 : -1}
          onClick={() => show(i)}
          onKeyDown={(event) => onKeyDown(event, i)}
        >
          {view.name}
        </button>
      ))}
    </div>
  );
}
