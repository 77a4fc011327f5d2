import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { formatCount } from "../../engine/format.ts";
import { dumps } from "../../state/units.ts";
import { Dropdown, ProblemNote, Segments } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Details } from "./details.tsx";
import { FilterBar } from "./filter-bar.tsx";
import { RecordList } from "./record-list.tsx";
import { type DumpProps, type Pane, sessionOf } from "./session.ts";
import { Sidebar } from "./sidebar.tsx";
import { SourceBrowser } from "./source-browser.tsx";
import { Verdict } from "./verdict.tsx";
import "./debugger.css";

/** The user's choice, which holds until another dump is added. */
const choice = signal({ id: -1, among: 0 });

function DumpPicker({ dump }: DumpProps) {
  const all = dumps.value;
  if (all.length === 1)
    return (
      <h2 class="clipped" title={dump.name}>
        {dump.name}
      </h2>
    );
  const choose = (id: number) => {
    choice.value = { id, among: all.length };
  };
  return (
    <Dropdown
      label="Dump"
      value={dump.id}
      options={all.map(({ id, name }) => [id, name] as const)}
      onChange={choose}
    />
  );
}

function DumpView({ dump }: DumpProps) {
  const { unit, summary, isReading } = dump;
  const session = sessionOf(dump);
  const { value: graphs = [] } = useQuery(() => unit.ask("dump.graphs", {}), [summary]);
  // A verdict on part of a dump could name the wrong op.
  const { value: why, problem } = useQuery(
    () => (isReading ? undefined : unit.ask("dump.why", {})),
    [summary],
  );

  const hasOnlyExecutions = summary.traces === 0 && summary.executions > 0;
  useEffect(() => {
    const origin = why?.origin?.digest.value ?? null;
    session.suggest(origin?.list ?? (hasOnlyExecutions ? "executions" : "traces"), origin);
  }, [why, hasOnlyExecutions]);

  const pane = session.pane.value;
  const panes: [Pane, string][] = [
    ["traces", `Traces ${formatCount(summary.traces)}`],
    ["executions", `Executions ${formatCount(summary.executions)}`],
    ["source", "Source"],
  ];
  return (
    <>
      <aside class="dump-sidebar" aria-label="Overview of the dump">
        <DumpPicker dump={dump} />
        <Sidebar dump={dump} graphs={graphs} />
      </aside>
      <div class="dump-centre stack">
        {why ? (
          <Verdict dump={dump} why={why} />
        ) : (
          <div class="verdict">
            {problem ? (
              <ProblemNote problem={problem} />
            ) : (
              <p class="muted">The verdict follows when the dump has been read.</p>
            )}
          </div>
        )}
        <div class="toolbar">
          <Segments
            label="Show"
            value={pane}
            options={panes}
            onChange={(chosen) => session.show(chosen)}
          />
          {pane !== "source" && <FilterBar dump={dump} list={pane} graphs={graphs} />}
        </div>
        {pane === "source" ? (
          <SourceBrowser dump={dump} />
        ) : (
          <RecordList key={pane} dump={dump} list={pane} />
        )}
      </div>
      <Details dump={dump} />
    </>
  );
}

export function DebuggerView() {
  const all = dumps.value;
  const chosen = choice.value.among === all.length && all.find(({ id }) => id === choice.value.id);
  const dump = chosen || all.find(({ origin }) => origin === all.at(-1)?.origin);
  return dump ? <DumpView key={dump.unit} dump={dump} /> : null;
}
