import { TriangleAlert } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { UnitKind } from "#api";
import { capitalised, formatCount } from "../engine/format.ts";
import { messageOf } from "../engine/problem.ts";
import { DUMP_WARNING, LOG_WARNING } from "../engine/shared-formats.ts";
import { writeSavedPage } from "../sources/saved-page.ts";
import { type Named, openUnits } from "../state/units.ts";
import { download } from "../widgets/download.ts";
import { Dialog } from "./dialog.tsx";
import { contentsOf, likelyChoice } from "./save-contents.ts";

type ChoicesProps = {
  kind: UnitKind;
  chosen: ReadonlySet<number>;
  disabled: boolean;
  onChange(units: Named<unknown>[], isChosen: boolean): void;
};

function Choices({ kind, chosen, disabled, onChange }: ChoicesProps) {
  const units = openUnits.value.filter(({ unit }) => unit.plan.kind === kind);
  const count = units.filter(({ id }) => chosen.has(id)).length;
  return (
    <fieldset disabled={disabled} aria-label={`${capitalised(kind)}s`}>
      <label>
        <input
          type="checkbox"
          checked={count === units.length}
          indeterminate={count > 0 && count < units.length}
          onChange={() => onChange(units, count < units.length)}
        />
        <b>{capitalised(kind)}s</b>
        <span class="muted">
          {formatCount(count)} of {formatCount(units.length)}
        </span>
      </label>
      {units.map((open) => (
        <label key={open.id} title={open.name}>
          <input
            type="checkbox"
            checked={chosen.has(open.id)}
            onChange={() => onChange([open], !chosen.has(open.id))}
          />
          <span class="clipped">{open.name}</span>
        </label>
      ))}
    </fieldset>
  );
}

export function SaveDialog({ onClose }: { onClose: () => void }) {
  const [chosen, setChosen] = useState(() => new Set(likelyChoice().map(({ id }) => id)));
  const [share, setShare] = useState<number | null>(null);
  const [failure, setFailure] = useState("");
  const [closing] = useState(() => new AbortController());
  useEffect(() => () => closing.abort(), []);

  // Runs come last, so that a long list of them never hides a dump that is ticked.
  const kinds = [...new Set(openUnits.value.map(({ unit }) => unit.plan.kind))].sort(
    (a, b) => Number(a === "run") - Number(b === "run"),
  );
  const units = openUnits.value.filter(({ id }) => chosen.has(id));

  function choose(affected: Named<unknown>[], isChosen: boolean) {
    const next = new Set(chosen);
    for (const { id } of affected) isChosen ? next.add(id) : next.delete(id);
    setChosen(next);
  }

  async function save() {
    setFailure("");
    setShare(0);
    try {
      const contents = contentsOf(units);
      const page = await writeSavedPage(contents, closing.signal, setShare);
      if (closing.signal.aborted) return;
      download(page, `${contents.name.slice(0, 80)}.html`);
      onClose();
    } catch (error) {
      setFailure(`Nothing was saved: ${messageOf(error).replace(/\.$/, "")}.`);
      setShare(null);
    }
  }

  return (
    <Dialog title="Save as HTML" onClose={onClose}>
      {kinds.includes("dump") && (
        <p class="dialog-warning">
          <TriangleAlert size={15} />
          {DUMP_WARNING}
        </p>
      )}
      <p>
        One file holds the app, this view and all the data of what you tick, whatever the filters
        hide. It opens without a server. {LOG_WARNING}
      </p>
      <div class="save-choices">
        {kinds.map((kind) => (
          <Choices
            key={kind}
            kind={kind}
            chosen={chosen}
            disabled={share !== null}
            onChange={choose}
          />
        ))}
      </div>
      {failure && (
        <p class="problem-note" role="alert">
          {failure}
        </p>
      )}
      <footer>
        {share !== null && <progress aria-label="Saving" max={1} value={share} />}
        <button type="button" class="button" onClick={onClose}>
          Cancel
        </button>
        <button
          type="button"
          class="button primary"
          disabled={units.length === 0 || share !== null}
          onClick={save}
        >
          Save
        </button>
      </footer>
    </Dialog>
  );
}
