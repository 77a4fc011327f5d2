import { ChevronDown, ChevronRight, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Branch, Cut } from "#api";
import { formatCount } from "../../engine/format.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import { IconButton } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";

type Editing = { checkpoint: OpenCheckpoint; cut: Cut; onChange: (cut: Cut) => void };

const dropsOf = (cut: Cut) => [...cut.drop, ...cut.drop_everywhere];

const withDrop = (cut: Cut, path: string): Cut =>
  dropsOf(cut).includes(path) ? cut : { ...cut, drop: [...cut.drop, path] };

const withoutDrop = (cut: Cut, path: string): Cut => ({
  ...cut,
  drop: cut.drop.filter((other) => other !== path),
  drop_everywhere: cut.drop_everywhere.filter((other) => other !== path),
});

function BranchRow({ branch, ...editing }: Editing & { branch: Branch }) {
  const { cut, onChange } = editing;
  const [wantsOpen, setOpen] = useState(false);
  const isKept = !dropsOf(cut).includes(branch.path);
  const canOpen = branch.has_branches && isKept;
  const isOpen = canOpen && wantsOpen;
  return (
    <li>
      <div class="save-branch">
        <button
          type="button"
          aria-label={`Inside ${branch.path}`}
          aria-expanded={isOpen}
          disabled={!canOpen}
          onClick={() => setOpen(!isOpen)}
        >
          {isOpen ? <ChevronDown size={13} /> : <ChevronRight size={13} />}
        </button>
        <label title={branch.path}>
          <input
            type="checkbox"
            aria-label={`Keep ${branch.path}`}
            checked={isKept}
            onChange={() => onChange((isKept ? withDrop : withoutDrop)(cut, branch.path))}
          />
          <span class="mono clipped">{branch.name}</span>
        </label>
      </div>
      {isOpen && <BranchList path={branch.path} {...editing} />}
    </li>
  );
}

/** A root that does not exist is reported by the preview. */
function BranchList({ path, ...editing }: Editing & { path: string }) {
  const { unit, revision } = editing.checkpoint;
  const { value } = useQuery(
    () => unit.ask("checkpoint.save_branches", { path }),
    [revision, path],
  );
  const rest = value ? value.count - value.first.length : 0;
  return (
    <ul>
      {value?.first.map((branch) => (
        <BranchRow key={branch.path} branch={branch} {...editing} />
      ))}
      {rest > 0 && <li class="muted">and {formatCount(rest)} more: drop those by their paths</li>}
    </ul>
  );
}

/** Chooses the new root and the objects to drop. */
export function CutEditor({ selectedPath, ...editing }: Editing & { selectedPath: string }) {
  const { checkpoint, cut, onChange } = editing;
  const [typed, setTyped] = useState("");
  const hasObjects = checkpoint.summary.objects !== null;
  function dropTyped(event: Event) {
    event.preventDefault();
    if (typed) onChange(withDrop(cut, typed));
    setTyped("");
  }
  return (
    <>
      <label>
        <span class="save-label">Root</span>
        <input
          class="text-box mono"
          aria-label="New root"
          placeholder="the whole checkpoint"
          spellcheck={false}
          value={cut.root}
          onInput={(event) => onChange({ ...cut, root: event.currentTarget.value })}
        />
      </label>
      {selectedPath && selectedPath !== cut.root && (
        <div class="save-row">
          <span class="save-label">Selected</span>
          <span class="mono clipped at-start" title={selectedPath}>
            <bdi>{selectedPath}</bdi>
          </span>
          <span class="spacer" />
          <button
            type="button"
            class="button"
            onClick={() => onChange({ ...withoutDrop(cut, selectedPath), root: selectedPath })}
          >
            Make root
          </button>
          <button
            type="button"
            class="button"
            onClick={() => onChange(withDrop(cut, selectedPath))}
          >
            Drop
          </button>
        </div>
      )}
      <fieldset class="save-box" aria-label="What to keep">
        <BranchList path={cut.root} {...editing} />
      </fieldset>
      <form onSubmit={dropTyped}>
        <label>
          <span class="save-label">Drop</span>
          <input
            class="text-box mono"
            aria-label="Path to drop"
            placeholder={`${hasObjects ? "a path" : "a pattern such as */Adam"}, then Enter`}
            spellcheck={false}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
      </form>
      {dropsOf(cut).length > 0 && (
        <ul class="save-drops" aria-label="Dropped">
          {dropsOf(cut).map((path) => (
            <li key={path}>
              <s class="mono clipped">{path}</s>
              {cut.drop_everywhere.includes(path) && <span class="muted">everywhere</span>}
              <IconButton
                icon={X}
                label={`Bring back ${path}`}
                onClick={() => onChange(withoutDrop(cut, path))}
              />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
