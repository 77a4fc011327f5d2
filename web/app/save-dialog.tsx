import { TriangleAlert } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { UnitKind } from "#api";
import { capitalised, counted, formatBytes, formatCount } from "../engine/format.ts";
import { messageOf } from "../engine/problem.ts";
import { SECRETS_WARNING, secretLines } from "../engine/secrets.ts";
import { DUMP_WARNING, LOG_WARNING, PROFILE_WARNING } from "../engine/shared-formats.ts";
import { writeSavedPage } from "../sources/saved-page.ts";
import { progress } from "../state/loading.ts";
import { type Named, openUnits } from "../state/units.ts";
import { ProblemNote } from "../widgets/controls.tsx";
import { Dialog } from "../widgets/dialog.tsx";
import { download } from "../widgets/download.ts";
import { useQuery } from "../widgets/use-query.ts";
import { Cell, ROW_PX, VirtualList } from "../widgets/virtual-list.tsx";
import {
  contentsOf,
  type FileToSave,
  filesToSave,
  likelyChoice,
  listFolders,
  refuseRewritten,
  secretsAmong,
  secretsByFolder,
} from "./save-contents.ts";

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

type FileListProps = { label: string; files: FileToSave[]; mostRows: number };

function FileList({ label, files, mostRows }: FileListProps) {
  function renderFile(row: number) {
    const file = files[row];
    if (!file) return null;
    const { savedPath, size, leftOut, isLinked } = file;
    return (
      <>
        <Cell class="save-path clipped at-start" title={savedPath}>
          <bdi>{savedPath}</bdi>
        </Cell>
        {isLinked && !leftOut && <Cell class="save-size muted">linked from outside</Cell>}
        {leftOut ? (
          <Cell class="save-reason muted" title={`It ${leftOut}.`}>
            {leftOut.replace(/\. .*/s, "")}
          </Cell>
        ) : (
          <Cell class="save-size muted">{formatBytes(size)}</Cell>
        )}
      </>
    );
  }
  return (
    <div class="save-files" style={{ height: `${Math.min(files.length, mostRows) * ROW_PX}px` }}>
      <VirtualList label={label} count={files.length}>
        {renderFile}
      </VirtualList>
    </div>
  );
}

/** Exactly the files that Save writes, and those that belong with them and stay behind. */
function Files({ kept, leftOut }: { kept: FileToSave[]; leftOut: FileToSave[] }) {
  const bytes = kept.reduce((sum, { size }) => sum + size, 0);
  return (
    <>
      <section class="save-section">
        <h3>
          {counted(kept.length, "file")} to save{" "}
          <span class="muted">
            {kept.length > 0 && `${formatBytes(bytes)} before compression`}
            {progress.value && ", as far as they have been read"}
          </span>
        </h3>
        {kept.length > 0 && <FileList label="Files to save" files={kept} mostRows={6} />}
      </section>
      {leftOut.length > 0 && (
        <section class="save-section">
          <h3>{counted(leftOut.length, "file")} left out</h3>
          <FileList label="Files left out" files={leftOut} mostRows={3} />
        </section>
      )}
    </>
  );
}

function SecretsWarning({ lines }: { lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <div class="dialog-warning" role="alert">
      <TriangleAlert size={15} />
      <div>
        {SECRETS_WARNING}
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled by the keys. */}
        <ul class="save-secrets mono" aria-label="Secrets" tabIndex={0}>
          {lines.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      </div>
    </div>
  );
}

export function SaveDialog({ onClose }: { onClose: () => void }) {
  const [chosen, setChosen] = useState(likelyChoice);
  const [share, setShare] = useState<number | null>(null);
  /** The list stands still while it is being saved, though a running job goes on. */
  const [frozen, setFrozen] = useState<FileToSave[] | null>(null);
  const [failure, setFailure] = useState("");
  const [closing] = useState(() => new AbortController());
  useEffect(() => () => closing.abort(), []);

  // Runs come last, so that a long list of them never hides a dump that is ticked.
  const kinds = [...new Set(openUnits.value.map(({ unit }) => unit.plan.kind))].sort(
    (a, b) => Number(a === "run") - Number(b === "run"),
  );
  const open = openUnits.value;
  const units = open.filter(({ id }) => chosen.has(id));
  // A list goes with the units as they were when it was made.
  const { value: listed, problem } = useQuery(
    async () => ({ open, lists: await listFolders(open), secrets: await secretsByFolder(open) }),
    [open],
  );
  const current = useMemo(
    () => listed && filesToSave(listed.open, chosen, listed.lists),
    [listed, chosen],
  );
  const files = frozen ?? current;
  const kept = files?.filter(({ leftOut }) => !leftOut) ?? [];

  function choose(affected: Named<unknown>[], isChosen: boolean) {
    const next = new Set(chosen);
    for (const { id } of affected) isChosen ? next.add(id) : next.delete(id);
    setChosen(next);
  }

  async function save() {
    setFailure("");
    setShare(0);
    setFrozen(files ?? null);
    try {
      const contents = await contentsOf(units, kept);
      const page = await writeSavedPage(contents, closing.signal, setShare);
      await refuseRewritten(kept);
      if (closing.signal.aborted) return;
      download(page, `${contents.name.slice(0, 80)}.html`);
      onClose();
    } catch (error) {
      setFailure(`Nothing was saved: ${messageOf(error).replace(/\.$/, "")}.`);
      setShare(null);
      setFrozen(null);
    }
  }

  return (
    <Dialog title="Save as HTML" class="save" onClose={onClose}>
      {kinds.includes("dump") && (
        <p class="dialog-warning">
          <TriangleAlert size={15} />
          {DUMP_WARNING}
        </p>
      )}
      <p>
        One file holds the app, this view and all the data of what you tick, whatever the filters
        hide. It opens without a server. {LOG_WARNING}{" "}
        {kinds.includes("profile") && PROFILE_WARNING}
      </p>
      {listed && <SecretsWarning lines={secretLines(secretsAmong(kept, listed.secrets))} />}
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
      {files && <Files kept={kept} leftOut={files.filter(({ leftOut }) => leftOut)} />}
      {!files && !problem && <p class="muted">Listing the files…</p>}
      <ProblemNote problem={problem} />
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
          disabled={kept.length === 0 || share !== null}
          onClick={save}
        >
          Save
        </button>
      </footer>
    </Dialog>
  );
}
