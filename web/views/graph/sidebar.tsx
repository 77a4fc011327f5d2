import { useEffect, useState } from "preact/hooks";
import { SearchBox } from "../../widgets/controls.tsx";
import { Details } from "./details.tsx";
import { Matches, selectMatch } from "./matches.tsx";
import { search } from "./settings.ts";
import type { Shown } from "./shown.ts";

export function Sidebar({ shown }: { shown: Shown }) {
  const text = search.value.trim();
  const [row, setRow] = useState<number | null>(null);
  useEffect(() => setRow(null), [text]);
  // The list of matches reports a search that fails.
  const goTo = (wanted: number) => void selectMatch(shown, text, wanted).then(setRow, () => {});
  function onSubmit(event: Event) {
    event.preventDefault();
    if (text) goTo((row ?? -1) + 1);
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
      {text && <Matches shown={shown} text={text} row={row} onRow={goTo} />}
      <Details shown={shown} />
    </aside>
  );
}
