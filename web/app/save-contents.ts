// Which units and files go into a saved page.
import type { SecretPlace } from "#api";
import type { ReadExtent } from "../engine/backend.ts";
import { keyOf } from "../engine/catalog.ts";
import { secretsIn } from "../engine/secrets.ts";
import { filesOfUnits, type SharedFile } from "../engine/share-list.ts";
import type { Contents } from "../sources/saved-page.ts";
import { hasFindings } from "../state/findings.ts";
import type { FolderFiles } from "../state/folder-files.ts";
import { traces } from "../state/profiles.ts";
import { listedRuns, shownRuns } from "../state/run-choice.ts";
import { checkpoints, type Named, openUnits, projectors, runs, unitIdOf } from "../state/units.ts";
import { currentOwner as graphOwner } from "../views/graph/settings.ts";
import { currentOwner as memoryOwner } from "../views/memory/owners.ts";
import type { OpenProjector } from "../views/projector/choices.ts";
import { comparedTraining } from "../views/runs/choice.ts";
import { viewOfUnits } from "./save-view.ts";
import { currentView } from "./views.ts";

type AnyUnit = Named<unknown>;

/** By view, what it shows whether or not that is among the drawn runs. */
const ALSO_SHOWN: Record<string, () => (AnyUnit | undefined)[]> = {
  Overview: () => [...runs.value.filter(hasFindings), ...traces.value],
  Hyperparameters: () => listedRuns.value,
  Runs: () => [...listedRuns.value, comparedTraining.value],
  Graph: () => [graphOwner.value],
  Memory: () => [memoryOwner.value],
  Profile: () => traces.value,
};

/** A view shows only some of the units of these kinds. */
const NAMED_KINDS = ["run", "profile"];

/** The one that a projector takes its points from, if any. */
const checkpointOf = ({ files, summary }: OpenProjector) =>
  checkpoints.value.find(
    (other) => other.files === files && other.unit.plan.files[0] === summary.checkpoint,
  );

/** The runs that are drawn. Of the rest, what the view shows: checkpoints can be huge. */
export function likelyChoice(): Set<number> {
  const view = currentView.value;
  const shown = [
    ...shownRuns.value,
    ...(ALSO_SHOWN[view?.name ?? ""]?.() ?? []),
    ...openUnits.value.filter(
      ({ unit: { plan } }) => !NAMED_KINDS.includes(plan.kind) && view?.kinds.includes(plan.kind),
    ),
  ];
  const ids = new Set(shown.map((open) => open?.id));
  const needed = projectors.value.filter(({ id }) => ids.has(id)).map(checkpointOf);
  return new Set([...shown, ...needed].flatMap((open) => (open ? unitIdOf(open) : [])));
}

/** The share list of each open folder. */
export type Lists = ReadonlyMap<FolderFiles, SharedFile[]>;

export async function listFolders(units: AnyUnit[]): Promise<Lists> {
  const folders = [...new Set(units.map(({ files }) => files))];
  return new Map(await Promise.all(folders.map(async (one) => [one, await one.list()] as const)));
}

/** Its size is what has been read of it. `savedPath` is its path in the saved page. */
export type FileToSave = SharedFile & {
  savedPath: string;
  folder: FolderFiles;
  lastBytes?: Uint8Array;
};

function asRead(file: SharedFile, extent: ReadExtent | undefined) {
  if (file.leftOut || file.isAsset) return file;
  if (!extent) return { ...file, leftOut: "has not been read" };
  // Another tab may have made the launcher read on.
  const isRewritten = file.modified !== undefined && file.size !== extent.size;
  return { ...file, ...extent, ...(isRewritten && { modified: null }) };
}

/** The files of `units` that `list` lacks. A unit stays open while its folder cannot be listed. */
function lostFiles(units: AnyUnit[], list: SharedFile[]): SharedFile[] {
  const listed = new Set(list.map(({ path }) => path));
  const paths = new Set(units.flatMap(({ unit }) => unit.plan.files));
  const nothing = {
    size: 0,
    users: [],
    owners: [],
    isAsset: false,
    isText: false,
    isLinked: false,
  };
  return [...paths]
    .filter((path) => !listed.has(path))
    .map((path) => ({ ...nothing, path, leftOut: "can no longer be found" }));
}

/** Of those of `open` whose ids are in `chosen`, with the files that are left out. */
export function filesToSave(
  open: AnyUnit[],
  chosen: ReadonlySet<number>,
  lists: Lists,
): FileToSave[] {
  // Several folders become one that holds them, so that every run keeps its name.
  const origins = new Map(open.map(({ files, origin }) => [files, origin]));
  const isNested = new Set(origins.values()).size > 1;
  return [...origins].flatMap(([folder, origin]) => {
    const units = open.filter(({ id, files }) => files === folder && chosen.has(id));
    const keys = new Set(units.map(({ unit }) => keyOf(unit.plan)));
    const extents = new Map(units.flatMap(({ extents }) => extents).map((one) => [one.path, one]));
    const list = lists.get(folder) ?? [];
    const files = [...filesOfUnits(list, keys, "is not ticked"), ...lostFiles(units, list)];
    return files.map((file) => ({
      ...asRead(file, extents.get(file.path)),
      savedPath: isNested ? `${origin}/${file.path}` : file.path,
      folder,
    }));
  });
}

type Secrets = ReadonlyMap<FolderFiles, SecretPlace[]>;

export async function secretsByFolder(units: AnyUnit[]): Promise<Secrets> {
  const secrets = new Map<FolderFiles, SecretPlace[]>();
  for (const folder of new Set(units.map(({ files }) => files))) {
    const own = units.filter(({ files }) => files === folder);
    secrets.set(folder, await secretsIn(own.map(({ unit }) => unit)));
  }
  return secrets;
}

/** Those in `files`, under their paths in the saved page. */
export function secretsAmong(files: FileToSave[], secrets: Secrets): SecretPlace[] {
  return [...secrets].flatMap(([folder, places]) => {
    const saved = new Map(files.filter((one) => one.folder === folder).map((f) => [f.path, f]));
    return places.flatMap(({ key, path }) => {
      const file = saved.get(path);
      return file ? { key, path: file.savedPath } : [];
    });
  });
}

const REPLACED = "it was replaced after it was read. Refresh the folder, and save again";

async function contentOf({ folder, path, size, lastBytes }: FileToSave): Promise<Blob> {
  const content = (await folder.read(path, size)).slice(0, size);
  if (content.size < size) throw new Error(REPLACED);
  const end = new Uint8Array(await content.slice(size - (lastBytes?.length ?? 0)).arrayBuffer());
  if (lastBytes?.some((byte, i) => end[i] !== byte)) throw new Error(REPLACED);
  return content;
}

/** A projector that lacks its checkpoint takes the latest near it, and would show other points. */
function refuseOtherPoints(chosen: AnyUnit[]): void {
  const ids = new Set(chosen.map(({ id }) => id));
  for (const projector of projectors.value.filter(({ id }) => ids.has(id))) {
    const own = checkpointOf(projector);
    const other = checkpoints.value.find(
      ({ id, files, unit }) =>
        ids.has(id) &&
        files === projector.files &&
        projector.unit.plan.files.includes(unit.plan.files[0] ?? ""),
    );
    if (!own || ids.has(own.id) || !other) continue;
    throw new Error(
      `the projector ${projector.name} shows the points of ${own.name}, and would show those of ` +
        `${other.name}. Tick ${own.name}, or untick the projector`,
    );
  }
}

export async function contentsOf(chosen: AnyUnit[], files: FileToSave[]): Promise<Contents> {
  refuseOtherPoints(chosen);
  // A dropped folder may have the name of the launcher's.
  if (new Set(chosen.map(({ name, unit }) => `${unit.plan.kind} ${name}`)).size < chosen.length)
    throw new Error("two of the ticked items have the same name. Save them apart");
  return {
    name: [...new Set(chosen.map(({ origin }) => origin))].join(", "),
    view: await viewOfUnits(chosen),
    files: files.map((file) => ({ path: file.savedPath, read: () => contentOf(file) })),
  };
}

/** Call it once `files` have been copied. A checkpoint may be overwritten by one of equal size. */
export async function refuseRewritten(files: FileToSave[]): Promise<void> {
  const dated = files.filter(({ modified }) => modified !== undefined);
  for (const folder of new Set(dated.map((file) => file.folder))) {
    const now = new Map((await folder.list()).map(({ path, modified }) => [path, modified]));
    const rewritten = dated.find(
      (file) =>
        file.folder === folder && (file.modified === null || file.modified !== now.get(file.path)),
    );
    if (rewritten) throw new Error(`${rewritten.savedPath} cannot be saved: ${REPLACED}`);
  }
}
