import type { UnitKind } from "#api";
import { describeProblem } from "../engine/problem.ts";
import { type Loaded, load, localPool } from "./load.ts";
import { warn } from "./terminal.ts";

/** The kinds of `checked` are read only for their problems. */
type Wanted = {
  path: string;
  kinds: UnitKind[];
  checked?: UnitKind[];
  ifNone: string;
  /** The codes of problems that concern only other kinds, and are left out. */
  quiet?: string[];
  /** As for `load()`. */
  joinsTrainerFolders?: boolean;
};

/**
 * What most commands do: read the units of some kinds, use them, and list the problems. Returns
 * the exit status, which is 1 if no such unit was read, and else what `use` returns, or 0.
 */
export async function withUnits(
  { path, kinds, checked, ifNone, quiet, joinsTrainerFolders }: Wanted,
  use: (loaded: Loaded) => Promise<number> | Promise<void>,
): Promise<number> {
  const loaded = await load(localPool(), path, kinds, checked, joinsTrainerFolders);
  const wasRead = loaded.units.length > 0;
  const status = wasRead ? ((await use(loaded)) ?? 0) : 1;
  for (const problem of await loaded.problems())
    if (!quiet?.includes(problem.code)) warn(describeProblem(problem));
  if (!wasRead) warn(`${path}: ${ifNone}`);
  return status;
}
