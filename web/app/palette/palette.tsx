import { batch } from "@preact/signals";
import { Search } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { openUnits, trainings } from "../../state/units.ts";
import { Dialog } from "../../widgets/dialog.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { actionEntries, viewEntries } from "./actions.ts";
import { bestOf, type Entry } from "./entry.ts";
import { placeEntries } from "./places.ts";
import { isSearchPartial, searchEngines } from "./searches.ts";
import "./palette.css";

const optionId = (row: number) => `palette-option-${row}`;

const nothingFound = () =>
  isSearchPartial()
    ? "No match. Only some of the open dumps, graphs and checkpoints were searched: show the one that you mean, and search again."
    : "Nothing that is open has this name.";

function useEntries(text: string) {
  const places = useMemo(placeEntries, [openUnits.value, trainings.value]);
  const { value: searched } = useQuery(
    async () => ({ text, entries: await searchEngines(text) }),
    [text],
  );
  const commands = [...viewEntries(), ...actionEntries()];
  if (!text) return { entries: commands, isSearching: false };
  // What arrives later goes below, so that nothing moves from under the Enter key.
  return {
    entries: [...bestOf([...commands, ...places], text), ...bestOf(searched?.entries ?? [], text)],
    isSearching: searched?.text !== text,
  };
}

export function Palette({ onClose }: { onClose: () => void }) {
  const [text, setText] = useState("");
  const [wanted, setWanted] = useState(0);
  const { entries, isSearching } = useEntries(text.trim());
  const row = Math.min(wanted, entries.length - 1);
  useEffect(() => {
    document.getElementById(optionId(row))?.scrollIntoView({ block: "nearest" });
  }, [row, text]);

  function choose(entry: Entry | undefined) {
    if (!entry) return;
    // Nothing outside a modal dialog can be opened or focused.
    document.querySelector<HTMLDialogElement>("dialog.palette")?.close();
    onClose();
    batch(entry.go);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (!step) choose(entries[row]);
    else if (entries.length > 0) setWanted((row + step + entries.length) % entries.length);
  }

  return (
    <Dialog title="Go to anything" class="palette" closesOnBackdrop onClose={onClose}>
      <label>
        <Search size={15} />
        <input
          role="combobox"
          aria-label="Go to anything"
          aria-expanded={entries.length > 0}
          aria-controls="palette-options"
          aria-activedescendant={row >= 0 ? optionId(row) : undefined}
          placeholder="A run, tag, op, tensor, view or action"
          autocomplete="off"
          spellcheck={false}
          value={text}
          onInput={(event) => {
            setText(event.currentTarget.value);
            setWanted(0);
          }}
          onKeyDown={onKeyDown}
        />
      </label>
      <div id="palette-options" role="listbox" aria-label="Matches" hidden={entries.length === 0}>
        {entries.map((entry, i) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the keys go to the combobox.
          <div
            key={i}
            id={optionId(i)}
            role="option"
            tabIndex={-1}
            aria-selected={i === row}
            onPointerMove={() => setWanted(i)}
            onClick={() => choose(entry)}
          >
            <span class="muted">{entry.kind}</span>
            <span class="clipped at-start">
              <bdi>{entry.title}</bdi>
            </span>
            <span class="clipped muted">{entry.detail}</span>
          </div>
        ))}
      </div>
      {entries.length === 0 && (
        <p class="muted" role="status">
          {isSearching ? "Searching…" : nothingFound()}
        </p>
      )}
    </Dialog>
  );
}
