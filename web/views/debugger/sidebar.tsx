import { ChevronDown, ChevronUp } from "lucide-preact";
import type { AlertGroupReport, GraphSummary, HealthFilter } from "#api";
import { counted, formatCount, formatPlace, formatTime, opLabel } from "../../engine/format.ts";
import { Facts, IconButton, ProblemNote } from "../../widgets/controls.tsx";
import { useHotkeys } from "../../widgets/use-hotkeys.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { graphLabel } from "./filter-bar.tsx";
import { Section } from "./section.tsx";
import { type DumpProps, sessionOf } from "./session.ts";

/** Moves to the nearest alert of a kind in the list that is shown, within its filter. */
async function seekAlert({ dump }: DumpProps, health: HealthFilter, backwards: boolean) {
  const session = sessionOf(dump);
  const selected = session.selected.value;
  const pane = session.pane.value;
  const list = pane === "source" ? (selected?.list ?? "traces") : pane;
  const filter = { ...session.conditions.value, list };
  const from_record = selected?.list === list ? selected.index : null;
  const found = await dump.unit.ask("list.seek", { filter, from_record, backwards, health });
  if (found) await session.goTo(found);
}

const KINDS = [
  { condition: "nan", title: "NaN", health: "nan" },
  { condition: "inf", title: "Inf", health: "inf" },
  { condition: "bad", title: "NaN or Inf", health: "alerts" },
] as const;

function AlertGroups({
  dump,
  kind,
  groups,
}: DumpProps & { kind: (typeof KINDS)[number]; groups: AlertGroupReport[] }) {
  if (groups.length === 0) return null;
  const total = groups.reduce((sum, group) => sum + group.count, 0);
  const stepper = (
    <span>
      <IconButton
        icon={ChevronUp}
        label={`Previous ${kind.title} alert`}
        onClick={() => seekAlert({ dump }, kind.health, true)}
      />
      <IconButton
        icon={ChevronDown}
        label={`Next ${kind.title} alert`}
        onClick={() => seekAlert({ dump }, kind.health, false)}
      />
    </span>
  );
  return (
    <Section title={`${kind.title}: ${counted(total, "alert")}`} action={stepper}>
      <div class="side-list alert-groups">
        {groups.map(({ first, count, faults }, i) => (
          <button
            key={i}
            type="button"
            title={`${faults} in ${first.op_name || first.op_type}. Go to the first.`}
            onClick={() => sessionOf(dump).goTo(first.value)}
          >
            <span class="clipped spacer">
              {opLabel(first)} <span class="muted">{formatPlace(first.place)}</span>
            </span>
            <span class={`flag is-${kind.condition}`}>{formatCount(count)}</span>
          </button>
        ))}
      </div>
    </Section>
  );
}

function Alerts({ dump }: DumpProps) {
  const { value: alerts, problem } = useQuery(
    () => dump.unit.ask("dump.alerts", {}),
    [dump.summary],
  );
  useHotkeys({
    n: () => seekAlert({ dump }, "alerts", false),
    p: () => seekAlert({ dump }, "alerts", true),
  });
  if (!alerts) return <ProblemNote problem={problem} />;
  const unlisted = alerts.group_count - alerts.groups.length;
  return (
    <>
      {KINDS.map((kind) => (
        <AlertGroups
          key={kind.condition}
          dump={dump}
          kind={kind}
          groups={alerts.groups.filter((group) => group.condition === kind.condition)}
        />
      ))}
      {unlisted > 0 && (
        <p class="section muted">
          {counted(unlisted, "later op")} with alerts left out. Filter the list by health to see
          all.
        </p>
      )}
    </>
  );
}

function GraphTree({ dump, graphs }: DumpProps & { graphs: GraphSummary[] }) {
  const session = sessionOf(dump);
  const chosen = session.conditions.value.graph;
  // The root is usually a nameless graph without ops, which is not worth a level.
  const listed = graphs.filter((graph) => graph.ops + graph.traces > 0 || graph.name);
  const outermost = listed.reduce(
    (least, graph) => Math.min(least, graph.depth),
    Number.POSITIVE_INFINITY,
  );
  if (listed.length === 0) return null;
  const toggle = (graph: number) => {
    session.narrow({ graph: graph === chosen ? null : graph });
    session.show("traces");
  };
  return (
    <Section title="Graphs">
      <div class="side-list">
        {listed.map((graph) => (
          <button
            key={graph.graph}
            type="button"
            aria-pressed={graph.graph === chosen}
            title={`${graphLabel(graph)}: ${counted(graph.ops, "op")}, ${counted(graph.traces, "trace")}, ${counted(graph.alerts, "alert")}`}
            style={{ "--depth": Math.min(graph.depth - outermost, 8) }}
            onClick={() => toggle(graph.graph)}
          >
            <span class="clipped spacer">
              {graphLabel(graph)} <span class="muted">{counted(graph.ops, "op")}</span>
            </span>
            {graph.alerts > 0 && <span class="flag is-bad">{formatCount(graph.alerts)}</span>}
          </button>
        ))}
      </div>
    </Section>
  );
}

export function Sidebar({ dump, graphs }: DumpProps & { graphs: GraphSummary[] }) {
  const { tensorflow_version, pytorch_version, mode, start_time, alerts } = dump.summary;
  return (
    <>
      <div class="dump-facts">
        <Facts
          entries={{
            Mode: !pytorch_version && mode,
            TensorFlow: tensorflow_version,
            PyTorch: pytorch_version,
            Started: start_time !== null && formatTime(start_time).replace(/:\d\d$/, ""),
            Alerts: formatCount(alerts),
          }}
        />
      </div>
      <Alerts dump={dump} />
      <GraphTree dump={dump} graphs={graphs} />
    </>
  );
}
