import type { Checkpoint } from "./checkpoint.ts";
import type { Dump } from "./dump.ts";
import type { Diagnostic } from "./error.ts";
import type { Findings } from "./findings.ts";
import type { Profile } from "./profile.ts";
import type { Model, Run } from "./run.ts";
import type { Training } from "./training.ts";

export interface OpenOptions {
  /** Leave out of `runs` the points that TensorBoard drops after a restart. True by default. */
  purgeOrphanedData?: boolean | undefined;
  /** Accept a folder with nothing in it yet, to `reload()` it later. */
  allowEmpty?: boolean | undefined;
  /** Makes `open()` reject with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** All that was found under one path. Each list is in order of name. */
export interface Logs {
  readonly trainings: readonly Training[];
  readonly runs: readonly Run[];
  readonly dumps: readonly Dump[];
  readonly checkpoints: readonly Checkpoint[];
  readonly models: readonly Model[];

  /** These five throw if there is none of that name. The name may be left out for an only one. */
  training(name?: string): Training;
  run(name?: string): Run;
  dump(name?: string): Dump;
  checkpoint(name?: string): Checkpoint;
  model(name?: string): Model;

  /** Traces and memory snapshots. They can be gigabytes, so none is read before the first call. */
  profiles(): Promise<Profile[]>;

  /** The plugins that have a tag in any run. */
  activePlugins(): string[];
  /** By run and then by tag, for the runs that have any. */
  pluginContent(plugin: string): Map<string, Map<string, Uint8Array>>;

  /** What went wrong in the trainings, as `tensorloupe check` says it. */
  findings(): Promise<Findings>;

  /** Finds what is new or gone, reads what was appended, and calls the dumps' monitors. */
  reload(): Promise<void>;
  diagnostics(): Promise<Diagnostic[]>;
  /** Lets go of the memory. No file is kept open in any case. */
  close(): Promise<void>;
}
