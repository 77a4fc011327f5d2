// Puts into words what wasm/features/profile/step_verdict.h has decided.
import type {
  IdleGap,
  PartShare,
  ProfileOutline,
  StepPart,
  StepStanding,
  StepVerdict,
  TracedFramework,
} from "#api";
import { counted, formatCount } from "./format.ts";
import { formatMicros } from "./memory.ts";
import { shortOp } from "./op-names.ts";
import { PARTS, timeIn, totalOf } from "./step-parts.ts";

export type Bottleneck = Exclude<StepPart, "idle">;

export type Diagnosis = {
  /** The largest cause, even if it is not clear. Null without ops, or with only a part of the file. */
  bottleneck: Bottleneck | null;
  /** Whether the record leaves no doubt that it is what slows the steps. */
  is_clear: boolean;
  share: number | null;
  headline: string;
  evidence: string[];
  advice: string[];
};

export const PART_TITLES: Record<StepPart, string> = {
  input: "Input",
  compute: "Compute",
  communication: "Communication",
  transfer: "Copies",
  host: "Host",
  idle: "Idle",
};

export const STANDING_TITLES: Record<StepStanding, string> = {
  usual: "",
  slow: "slow",
  warm_up: "warm-up",
  stub: "stub",
  repeated: "repeat",
};

export const STANDING_NOTES: Record<StepStanding, string> = {
  usual: "",
  slow: "Over one and a half times as long as the median",
  warm_up: "The first, and far longer than the others. It does not count.",
  stub: "The last, with next to nothing in it. It does not count.",
  repeated: "It overlaps another step, and does not count.",
};

export const FRAME_LINES =
  "A profiler records a line for each function, and not that of the call in it.";

/** Never 0% for a little, nor 100% for not quite all. */
export function formatShare(share: number): string {
  const percent = Math.round(share * 100);
  if (percent === 0 && share > 0) return "<1%";
  return percent === 100 && share < 0.99999 ? ">99%" : `${percent}%`;
}

type Advice = Record<Bottleneck, string>;

const ADVICE: Record<TracedFramework, Advice> = {
  pytorch: {
    input:
      "Give the DataLoader more num_workers, with persistent_workers=True, and move what is slow out of __getitem__ by preparing it once beforehand.",
    compute:
      "Try mixed precision with torch.autocast, and torch.compile to fuse the smaller ops. Beyond that, only a smaller model or more devices help.",
    communication:
      "Compare the ranks first, since a collective also waits for the slowest. If they are even, accumulate gradients under no_sync(), use a larger batch, or compress gradients with a DDP communication hook.",
    transfer:
      "Use pin_memory=True and .to(device, non_blocking=True), keep tensors on the device, and call .item() and .cpu() less often.",
    host: "Use a larger batch, or fewer and larger ops: torch.compile, and fused=True in the optimizer. Move logging and other Python work out of the step.",
  },
  tensorflow: {
    input:
      "Give map() num_parallel_calls=tf.data.AUTOTUNE, end the dataset with prefetch(tf.data.AUTOTUNE), and cache() what does not change. A Python generator or py_function runs on one thread.",
    compute:
      "Try mixed precision, and jit_compile=True to fuse the smaller ops. Beyond that, only a smaller model or more devices help.",
    communication:
      "Compare the hosts first, since a collective also waits for the slowest. If they are even, use a larger batch for each replica, or NCCL as the strategy's implementation.",
    transfer:
      "Keep tensors on the device, call .numpy() less often, and end the dataset with tf.data.experimental.prefetch_to_device.",
    host: "Put the whole step in one tf.function, use a larger batch, and in Keras raise steps_per_execution.",
  },
  jax: {
    input: "Prepare batches in the background, and send the next one ahead with jax.device_put.",
    compute: "Try bfloat16. Beyond that, only a smaller model or more devices help.",
    communication:
      "Compare the hosts first, since a collective also waits for the slowest. If they are even, use a larger batch for each device, or a sharding that exchanges less.",
    transfer:
      "Keep arrays on the device, and turn results into NumPy or Python numbers less often.",
    host: "Put the whole step in one jax.jit, loop with lax.scan, and keep shapes fixed so that it is not compiled again.",
  },
  unknown: {
    input: "Prepare batches in parallel, and ahead of the step that needs them.",
    compute: "Begin with the ops that have most self time.",
    communication: "Compare the ranks first, since a collective also waits for the slowest.",
    transfer: "Keep data on the device, and copy from pinned memory while it computes.",
    host: "Use fewer and larger ops, and move other work out of the step.",
  },
};

const RECORD_FRAMES: Record<TracedFramework, string> = {
  pytorch: "Record with with_stack=True, or wrap the suspects in torch.profiler.record_function.",
  tensorflow:
    "Record with ProfilerOptions(python_tracer_level=1), or wrap the suspects in tf.profiler.experimental.Trace.",
  jax: "Leave the Python tracer on, or wrap the suspects in jax.profiler.TraceAnnotation.",
  unknown: "Record spans around the program's other work too.",
};

const MARK_STEPS: Record<TracedFramework, string> = {
  pytorch: "Give the profiler a schedule, and call its step() after each batch.",
  tensorflow: 'Wrap each in tf.profiler.experimental.Trace("train", step_num=step, _r=1).',
  jax: 'Wrap each in jax.profiler.StepTraceAnnotation("train", step_num=step).',
  unknown: "Give the span of each an argument step_num.",
};

const deviceOf = ({ devices }: StepVerdict) =>
  devices.some(({ name }) => name.includes("TPU")) ? "TPU" : "GPU";

/** Completes "64% of each step ...". */
function activityOf(part: StepPart, { verdict, framework }: ProfileOutline): string {
  const device = deviceOf(verdict);
  if (part === "input")
    return `waits for the ${framework === "pytorch" ? "data loader" : "input pipeline"}`;
  if (part === "communication") return "waits for communication between ranks";
  if (part === "transfer") return "goes to copying memory";
  if (part === "compute") return `is computation on the ${verdict.uses_device ? device : "CPU"}`;
  return verdict.uses_device
    ? `leaves the ${device} waiting for the host`
    : "goes to Python, overhead and short ops";
}

function scopeOf({ share, median_share }: PartShare, { counted_steps }: StepVerdict): string {
  if (counted_steps < 2) return counted_steps === 1 ? "the step" : "the recording";
  const isEven = Math.abs(share - median_share) <= Math.min(0.1, share / 2);
  return isEven ? "each step" : `the time in ${counted(counted_steps, "step")}`;
}

const sentenceOf = (cause: PartShare, outline: ProfileOutline) =>
  `${formatShare(cause.share)} of ${scopeOf(cause, outline.verdict)} ${activityOf(cause.part, outline)}`;

/** Where the host was, or "" if the record does not say. */
export function placeOfGap({ inside, source }: IdleGap): string {
  return [inside && `in ${shortOp(inside)}`, source && `at ${source}`].filter(Boolean).join(", ");
}

function stepEvidence({ verdict, framework }: ProfileOutline): string[] {
  const {
    counted_steps: steps,
    median_us,
    shortest_us,
    longest_us,
    slow,
    usual,
    warm_up,
  } = verdict;
  if (steps === 0) {
    const length = formatMicros(totalOf(verdict.counted));
    return [
      `No steps are marked, so this is of the ${length} from the first op to the last. ${MARK_STEPS[framework]}`,
    ];
  }
  const lines = [
    steps === 1
      ? `One step counts, of ${formatMicros(median_us)}.`
      : `The median of ${counted(steps, "step")} is ${formatMicros(median_us)}, and they range from ${formatMicros(shortest_us)} to ${formatMicros(longest_us)}.`,
  ];
  if (slow && usual) {
    const excess = (part: StepPart) => timeIn(slow.split, part) - timeIn(usual.split, part);
    const part = PARTS.reduce((most, other) => (excess(other) > excess(most) ? other : most));
    const others = verdict.slow_steps - 1;
    lines.push(
      `${slow.name} is slow, at ${formatMicros(slow.duration_us)}: it has ${formatMicros(excess(part))} more ${part === "transfer" ? "copy" : part} time than a usual step.` +
        (others > 0 ? ` ${counted(others, "other")} ${others === 1 ? "is" : "are"} slow too.` : ""),
    );
  }
  if (warm_up)
    lines.push(
      `${warm_up.name} took ${formatMicros(warm_up.duration_us)}, and is left out as a warm-up.`,
    );
  return lines;
}

const LEADS: Advice = {
  input: "The stages that take longest in all:",
  compute: "The ops that compute longest in all:",
  communication: "The collectives that take longest in all:",
  transfer: "The copies that take longest in all:",
  host: "Where the host spends that time:",
};

function causeEvidence({ part, ops }: PartShare, { verdict }: ProfileOutline): string[] {
  const all = totalOf(verdict.counted);
  const spell = (us: number) =>
    part === "host" ? `about ${formatShare(us / all)}` : formatMicros(us);
  const named = ops
    .filter(({ time_us }) => time_us >= all / 50)
    .map(({ name, time_us }) => `${shortOp(name)} (${spell(time_us)})`)
    .join(", ");
  const lines = named ? [`${LEADS[part as Bottleneck]} ${named}.`] : [];
  const { collective_us } = verdict.counted;
  if (part === "communication" && collective_us > 0) {
    const hidden = Math.max(1 - timeIn(verdict.counted, part) / collective_us, 0);
    lines.push(`Other work hides ${formatShare(hidden)} of the time in collectives.`);
  }
  if (part === "transfer" && verdict.pageable_copy_us > 0)
    lines.push(
      `Copies of pageable memory, which block the host, take ${formatMicros(verdict.pageable_copy_us)}.`,
    );
  if (part !== "host") return lines;
  const unlaunched = (timeIn(verdict.counted, "idle") - verdict.counted.queued_us) / all;
  if (unlaunched >= 0.005) {
    const inOps = formatShare(timeIn(verdict.counted, "host") / all);
    lines.unshift(
      `The host's share is ${inOps} in its ops and ranges, and ${formatShare(unlaunched)} idle between them.`,
    );
  }
  const [gap] = verdict.gaps;
  if (gap && gap.duration_us >= (verdict.median_us || totalOf(verdict.counted)) / 20) {
    const place = placeOfGap(gap);
    lines.push(
      `The longest gap is ${formatMicros(gap.duration_us)}${gap.step && ` of ${gap.step}`}${place && `, with the host ${place}`}.`,
    );
  } else {
    const kernels = verdict.kernels > 0 ? ` and ${counted(verdict.kernels, "kernel")}` : "";
    lines.push(
      `No single gap is long. The recording has ${formatCount(verdict.host_ops)} host ops${kernels}.`,
    );
  }
  return lines;
}

function betweenEvidence({ between }: StepVerdict): string {
  const input = timeIn(between, "input") / totalOf(between);
  const waits = input >= 0.5 ? `, and ${formatShare(input)} of that waits for input` : "";
  return `${formatMicros(totalOf(between))} lies between the steps${waits}.`;
}

/** The headline, and what to do if that is to record again. */
function conclusionOf(first: PartShare, outline: ProfileOutline): [string, string?] {
  const { verdict, framework } = outline;
  const [, second] = verdict.causes;
  const inSteps = totalOf(verdict.counted);
  switch (verdict.doubt) {
    case "device_not_recorded":
      return [
        "The record cannot tell: there is a GPU, but no kernel was recorded",
        framework === "pytorch"
          ? "Add ProfilerActivity.CUDA to the profiler's activities. If it is there, look for CUPTI's errors in the job's output."
          : "Look for CUPTI's errors in the job's output.",
      ];
    case "outside_steps":
      return [
        `The steps cannot tell: they cover only ${formatShare(inSteps / (inSteps + totalOf(verdict.between)))} of the time from the first to the last`,
        "Let each step begin before its batch is fetched, and end after its result is ready.",
      ];
    case "unrecorded": {
      const idle = (timeIn(verdict.counted, "idle") - verdict.counted.queued_us) / inSteps;
      const scope = verdict.counted_steps > 0 ? "the steps' time" : "the time";
      return [
        `The record cannot tell: nothing was recorded in ${formatShare(idle)} of ${scope}`,
        RECORD_FRAMES[framework],
      ];
    }
    case "uneven":
      return [
        `${sentenceOf(first, outline)}, but only ${formatShare(first.median_share)} of a usual step`,
      ];
    case "mixed":
      return [
        `No one cause dominates: ${sentenceOf(first, outline)}` +
          (second ? `, and ${formatShare(second.share)} ${activityOf(second.part, outline)}` : ""),
      ];
    default:
      return [sentenceOf(first, outline)];
  }
}

const NO_OPS = {
  headline: "The record cannot tell: it has no ops",
  evidence: [],
  advice: ["Check that the profiler was active while the steps ran."],
};

const INCOMPLETE = {
  headline: "The record cannot tell: only a part of its file could be read",
  evidence: [
    "Profilers do not write in the order of time, so any step may lack ops, or all of its kernels.",
  ],
  advice: [
    "Open it again once it is written or copied in full. If it is over a limit, record fewer steps.",
  ],
};

/** A second cause of this share gets advice too. */
const SEVERE_SHARE = 0.2;

export function diagnose(outline: ProfileOutline): Diagnosis {
  const { verdict, framework } = outline;
  const [first, ...others] = verdict.causes;
  if (!first) {
    const words = verdict.doubt === "incomplete" ? INCOMPLETE : NO_OPS;
    return { bottleneck: null, is_clear: false, share: null, ...structuredClone(words) };
  }
  const [headline, remedy] = conclusionOf(first, outline);
  const inSteps = totalOf(verdict.counted);
  const isMixed = verdict.doubt === "mixed";
  const blamed = remedy ? [] : [first, ...others.filter(({ share }) => share >= SEVERE_SHARE)];
  const [busiest] = verdict.devices.toSorted((a, b) => b.busy_us - a.busy_us);
  const evidence = [
    verdict.doubt === "device_not_recorded" &&
      `If the program does not use the GPU, ${sentenceOf(first, outline)}.`,
    ...stepEvidence(outline),
    totalOf(verdict.between) > inSteps / 10 && betweenEvidence(verdict),
    ...(remedy ? [] : others.slice(isMixed ? 1 : 0)).map(
      (cause) => `Another ${sentenceOf(cause, outline)}.`,
    ),
    ...blamed.flatMap((cause) => causeEvidence(cause, outline)),
    busiest &&
      inSteps > 0 &&
      `${busiest.name}${outline.gpu_name && ` (${outline.gpu_name})`} runs a kernel or a copy in ${formatShare(busiest.busy_us / inSteps)} of the time.`,
    outline.has_frames &&
      blamed.some(({ part }) => part === "host") &&
      "Python calls were recorded, which itself slows the host.",
  ].filter((line) => typeof line === "string");
  const advice = remedy
    ? [remedy]
    : blamed.map(({ part }) => ADVICE[framework][part as Bottleneck]);
  if (verdict.doubt === "outside_steps" && timeIn(verdict.between, "input") > inSteps)
    advice.unshift(ADVICE[framework].input);
  return {
    bottleneck: first.part as Bottleneck,
    is_clear: verdict.doubt === "none",
    share: first.share,
    headline,
    evidence,
    advice,
  };
}
