import type { Digest, HealthReport, Neighbour, OutputDetail, RecordDetail, Value } from "#api";
import { formatCount, formatExact, formatShape, formatTime } from "../../engine/format.ts";
import { Dropdown, EmptyState, Facts, ProblemNote } from "../../widgets/controls.tsx";
import { TensorViewer } from "../../widgets/tensor/tensor-viewer.tsx";
import { useJob } from "../../widgets/use-job.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { GraphButton } from "./graph-button.tsx";
import { History } from "./history.tsx";
import { CallLink, HealthFlag, Neighbours, OpLink } from "./labels.tsx";
import { Neighbourhood } from "./neighbourhood.tsx";
import { Section } from "./section.tsx";
import { type DumpProps, keyOf, sessionOf } from "./session.ts";
import { StackTrace } from "./stack-trace.tsx";
import "./details.css";

function HealthCounts({ health }: { health: HealthReport }) {
  if (health.nan === null) return null;
  const counts: [string, number | null, string][] = [
    ["NaN", health.nan, "is-nan"],
    ["-Inf", health.neg_inf, "is-inf"],
    ["Negative", health.negative, ""],
    ["Zero", health.zero, ""],
    ["Positive", health.positive, ""],
    ["+Inf", health.pos_inf, "is-inf"],
  ];
  return (
    <dl class="health-counts" aria-label="Health counts">
      {counts.map(
        ([label, count, tone]) =>
          count !== null && (
            <div key={label} class={count > 0 ? tone : "muted"}>
              <dt>{label}</dt>
              <dd>{formatCount(count)}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function shapeOf({ shape, rank }: OutputDetail): string {
  if (!shape) return rank === null ? "" : `rank ${rank}`;
  return formatShape(
    shape.length < (rank ?? 0) ? [...Array((rank ?? 0) - shape.length).fill("?"), ...shape] : shape,
  );
}

function whyNoOutput({ mode, output_count }: RecordDetail): string {
  if (output_count === 0) return "This op has no outputs.";
  if (mode === "NO_TENSOR") return "NO_TENSOR mode records nothing about tensors.";
  return `${mode} mode recorded nothing about this tensor, because of its type or a filter.`;
}

/** The dump's index holds the ends as doubles. Where those round an integer, the tensor is read. */
function Range({ dump, digest: { value, health } }: DumpProps & { digest: Digest }) {
  const ends = [health.min ?? 0, health.max ?? 0];
  const isRounded = /int64$/.test(health.dtype ?? "") && !ends.every(Number.isSafeInteger);
  const unit = isRounded ? dump.unit : undefined;
  const { step, isStale } = useJob(unit, "tensor.statistics", { dump_value: value }, [value]);
  const digits = !isStale && step?.value.digits;
  if (digits) return `${digits.min} to ${digits.max}`;
  return ends.map((end) => formatExact(end, health.dtype ?? "")).join(" to ");
}

function Output({ dump, detail }: DumpProps & { detail: RecordDetail }) {
  const { value, health, op_name, op_type } = detail.digest;
  const output = detail.outputs[value.position];
  const picker = detail.outputs.length > 1 && (
    <Dropdown
      label="Output"
      value={value.position}
      options={detail.outputs.map(
        ({ digest }, i) => [i, `Output ${i} ${digest.health.faults}`] as const,
      )}
      onChange={(position) => sessionOf(dump).select({ ...value, position })}
    />
  );
  const isDescribed = health.dtype !== null || health.condition !== "unknown";
  return (
    <>
      <Section title="Output" action={picker}>
        {output && isDescribed ? (
          <Facts
            entries={{
              Dtype: health.dtype && <span class="mono">{health.dtype}</span>,
              Shape: shapeOf(output) && <span class="mono">{shapeOf(output)}</span>,
              Elements: health.size !== null && formatCount(health.size),
              Range: health.min !== null && <Range dump={dump} digest={detail.digest} />,
              Health:
                health.nan === null &&
                health.condition !== "unknown" &&
                (health.faults || "finite"),
              "Tensor id": output.tensor_id,
            }}
          />
        ) : (
          <p class="muted">{whyNoOutput(detail)}</p>
        )}
        <HealthCounts health={health} />
      </Section>
      {output?.has_values && (
        <Section title="Values">
          <TensorViewer
            key={keyOf(value)}
            unit={dump.unit}
            tensor={{ dump_value: value }}
            name={`${op_name || op_type} ${value.index}`}
          />
        </Section>
      )}
    </>
  );
}

function Selected({ dump, selected }: DumpProps & { selected: Value }) {
  const { value: detail, problem } = useQuery(
    () => dump.unit.ask("record.detail", selected),
    [dump.summary, keyOf(selected)],
  );
  if (!detail) return <ProblemNote problem={problem} />;
  const { digest, call, inputs, consumers } = detail;
  const { value } = digest;
  // A call's result comes from an op inside it, which is not one of the call's inputs.
  const isResult = (source: Neighbour) =>
    value.list === "executions" && !!call && source.digest?.value.list === "traces";
  const neighbours = {
    Inputs: inputs.filter((source) => !isResult(source)),
    "Result of": inputs.filter(isResult),
    Consumers: consumers,
  };
  return (
    <>
      <header class="details-title">
        <div>
          <h2 class="clipped">{digest.op_type || "Unknown op"}</h2>
          <HealthFlag health={digest.health} />
          <span class="spacer" />
          <span class="muted">{`${value.list === "traces" ? "Trace" : "Execution"} ${formatCount(value.index)}`}</span>
          <GraphButton dump={dump} value={value} />
        </div>
        <Facts
          entries={{
            Name: digest.op_name && <span class="mono">{digest.op_name}</span>,
            Call: call && <CallLink dump={dump} call={call} from={value} />,
            Step: detail.step !== null && formatCount(detail.step),
            "Gradient of": detail.forward && <OpLink dump={dump} digest={detail.forward} />,
            Graph: detail.graphs.join(" › "),
            Device: detail.device && <span class="mono">{detail.device}</span>,
            Time: formatTime(detail.wall_time),
          }}
        />
      </header>
      <Output dump={dump} detail={detail} />
      {Object.entries(neighbours).map(
        ([title, list]) =>
          list.length > 0 && (
            <Section key={title} title={title}>
              <Neighbours dump={dump} neighbours={list} />
            </Section>
          ),
      )}
      <StackTrace dump={dump} value={value} />
      <History key={digest.op_name || digest.op_type} dump={dump} value={value} />
      <Neighbourhood dump={dump} value={value} />
    </>
  );
}

export function Details({ dump }: DumpProps) {
  const selected = sessionOf(dump).selected.value;
  return (
    <aside class="details" aria-label="Details">
      {selected ? (
        <Selected dump={dump} selected={selected} />
      ) : (
        <EmptyState>Select a row to see its tensor, inputs and source.</EmptyState>
      )}
    </aside>
  );
}
