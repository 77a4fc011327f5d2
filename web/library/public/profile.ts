export type Bottleneck = "input" | "compute" | "communication" | "transfer" | "host";

/** Microseconds. Each moment belongs to one part, so they add up. */
export type StepParts = Record<Bottleneck | "idle", number>;

export interface ProfileVerdict {
  /** The largest cause, even if it is not clear. Null without ops, or with only a part of the file. */
  bottleneck: Bottleneck | null;
  /** Whether the record leaves no doubt that it is what slows the steps. */
  isClear: boolean;
  /** From 0 to 1. */
  share: number | null;
  headline: string;
  evidence: string[];
  advice: string[];
}

export interface ProfileStep {
  name: string;
  /** From the start of the recording. */
  startUs: number;
  durationUs: number;
  /** Only the first two count towards the verdict. */
  standing: "usual" | "slow" | "warm_up" | "stub" | "repeated";
  partsUs: StepParts;
}

/** All calls of one op, or all runs of one kernel. */
export interface ProfileOp {
  name: string;
  count: number;
  totalUs: number;
  selfUs: number;
  /** The time of the kernels and copies that it launched. */
  launchedUs: number;
  isOnDevice: boolean;
}

export interface ProfileMemory {
  device: string;
  peakBytes: number;
  peakReservedBytes: number | null;
  /** The size of the last allocation that ran out of memory. */
  failedBytes: number | null;
  groupedBy: "op" | "source";
  /** The largest 200 groups at the peak. `stack` is that of the group's largest allocation. */
  alive: { label: string; bytes: number; count: number; stack: string[] }[];
  /** What no recorded allocation accounts for. */
  earlierBytes: number;
  notes: string[];
}

/** One file of a profiler, or one memory snapshot, which has only `memory()`. */
export interface Profile {
  readonly name: string;
  verdict(): Promise<ProfileVerdict>;
  steps(): Promise<ProfileStep[]>;
  /** By self time. */
  ops(): Promise<ProfileOp[]>;
  memory(): Promise<ProfileMemory[]>;
}
