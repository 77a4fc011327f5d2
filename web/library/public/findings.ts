export type FindingKind =
  "non_finite" | "diverged" | "collapsed" | "spike" | "overfitting" | "stall" | "restart";

/** Values are text, and null where a config lacks the key. Secrets are never compared. */
export interface ConfigDifference {
  /** The healthy trainings that it was compared with. */
  siblings: string[];
  settings: { key: string; value: string | null; healthy: (string | null)[] }[];
}

/** All but `message` are null if the training has checkpoints, but none known to be that early. */
export interface LastGoodCheckpoint {
  name: string | null;
  step: number | null;
  health: "healthy" | "unchecked" | "unscanned" | null;
  message: string;
}

/** One incident, however many metrics show it. A member is absent if the data supports nothing. */
export interface Finding {
  kind: FindingKind;
  level: "error" | "warning";
  /** The name of the training. */
  run: string;
  /** The metric that gives it its kind, and the step there. */
  tag: string;
  step: number;
  /** Its earliest sign, and the last step of that metric at which all was well. */
  began: { tag: string; step: number; soundStep: number | null };
  message: string;
  /** What moved before that, and what else shows it. */
  firstSigns?: string[];
  otherSigns?: string[];
  configDifference?: ConfigDifference;
  checkpoint?: LastGoodCheckpoint;
  dump?: { name: string; verdict: string };
  /** Without a dump, the lines of Python that would show where a NaN begins. */
  recording?: { text: string; code: string };
  advice?: string;
}

export interface Findings {
  /** The gravest first. */
  findings: Finding[];
  /** How many further spikes, stalls and restarts there are, past 20 of a kind in a training. */
  unlisted: number;
  /** Trainings with too few points of a loss or a score. No finding does not mean that they learn. */
  unjudged: string[];
  /** The first few NaNs and infinities of each training outside its losses and gradients. */
  routine: { run: string; tag: string; message: string }[];
}
