import { useState } from "preact/hooks";
import { SearchBox } from "../../widgets/controls.tsx";
import { Details } from "./details.tsx";
import { Matches, matchAt } from "./matches.tsx";
import { search, select, showFunctions } from "./settings.ts";
import { identityOf, type Shown } from "./shown.ts";

export function Sidebar({ shown }: { shown: Shown }) {
  const text = search.value.trim();
  // Going to a match in a function keeps the search where it began, so that the list stays.
  const [visit, setVisit] = useState<{
    from: string[];
    trails: string[];
    text: string;
    row: number;
  }>();
  const from = visit?.trails.includes(String(shown.trail)) ? visit.from : shown.trail;
  const row = visit?.from === from && visit.text === text ? visit.row : null;
  // The list of matches reports a search that fails.
  async function goTo(wanted: number) {
    const found = await matchAt(shown, { from, text }, wanted).catch(() => undefined);
    if (!found) return;
    const trail = [...from, ...found.match.functions];
    setVisit({ from, trails: [String(shown.trail), String(trail)], text, row: found.row });
    if (String(trail) === String(shown.trail)) select(shown.scene, found.match.name);
    else showFunctions(trail, found.match.name);
  }
  function onSubmit(event: Event) {
    event.preventDefault();
    if (text) void goTo((row ?? -1) + 1);
  }
  return (
    <aside class="graph-sidebar stack" aria-label="Search and details">
      <form onSubmit={onSubmit}>
        <SearchBox
          label="Find a node by name or type"
          value={search.value}
          onChange={(value) => {
            search.value = value;
          }}
          hasHotkey
        />
      </form>
      {text && <Matches shown={shown} search={{ from, text }} row={row} onRow={goTo} />}
      <Details key={identityOf(shown)} shown={shown} />
    </aside>
  );
}
