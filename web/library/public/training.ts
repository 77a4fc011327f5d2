import type { Run, Scalars } from "./run.ts";

/** A job from one start to the next. Steps are those of the scalar that was logged most often. */
export interface Attempt {
  /** Set if it went back. What earlier attempts logged from this step on is superseded. */
  restartStep: number | null;
  firstStep: number | null;
  highestStep: number | null;
  /** Seconds since 1970. Null for a log without wall times. */
  beganAt: number | null;
  endedAt: number | null;
}

export interface MetricSummary {
  /** Of the points that count. */
  count: number;
  superseded: number;
  /** Null if every point is superseded. */
  last: number | null;
  lastStep: number | null;
}

/** A wall time is NaN if the log has none. */
export interface History extends Scalars {
  /** Positions in `Training.attempts`, for the source that `attempts` comes from. */
  attempts: Uint32Array;
  /** Points of one file share a number. */
  writers: Uint32Array;
  /** 1 for a point that a restart superseded, and else 0. */
  superseded: Uint8Array;
}

export interface HistoryOptions {
  /** Include the points that a restart superseded. False by default. */
  superseded?: boolean | undefined;
}

/** An integer that a number would round is a bigint. */
export type ConfigValue =
  number | bigint | string | boolean | null | ConfigValue[] | { [key: string]: ConfigValue };

/** What a person calls one job, with its event files, text logs and configs. */
export interface Training {
  readonly name: string;
  /** Its folders of event files. */
  readonly runs: readonly Run[];
  /** The paths of its text logs. */
  readonly textLogs: readonly string[];
  readonly attempts: readonly Attempt[];
  /** In seconds, without the time between attempts. Null if its logs have no wall times. */
  readonly duration: number | null;
  readonly lastStep: number | null;

  /** Every scalar, by names such as "validation/epoch_loss". */
  metrics(): Promise<Map<string, MetricSummary>>;
  /** A metric's points, attempt after attempt and writer after writer, each in order of writing. */
  history(metric: string, options?: HistoryOptions): Promise<History>;
  /** Nested keys are joined with dots. Secrets are masked. */
  config(): Promise<Map<string, ConfigValue>>;
}
