import { useEffect, useMemo } from "preact/hooks";
import { formatCount } from "../../engine/format.ts";
import { dumps } from "../../state/units.ts";
import { Dropdown, ProblemNote, Segments } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Details } from "./details.tsx";
import { FilterBar } from "./filter-bar.tsx";
import { RecordList } from "./record-list.tsx";
import { currentDump, type DumpProps, type Pane, sessionOf, showDump } from "./session.ts";
import { Sidebar } from "./sidebar.tsx";
import { SourceBrowser } from "./source-browser.tsx";
import { Verdict } from "./verdict.tsx";
import "./debugger.css";

function DumpPicker({ dump }: DumpProps) {
  const all = dumps.value;
  if (all.length === 1)
    return (
      <h2 class="clipped" title={dump.name}>
        {dump.name}
      </h2>
    );
  return (
    <Dropdown
      label="Dump"
      value={dump.name}
      options={all.map(({ name }) => [name, name] as const)}
      onChange={showDump}
    />
  );
}

function DumpView({ dump }: DumpProps) {
  const { unit, summary, isReading } = dump;
  const session = sessionOf(dump);
  const { value: graphs = [] } = useQuery(() => unit.ask("dump.graphs", {}), [summary]);
  // A verdict on part of a dump could name the wrong op. It is asked for while rendering, so that
  // it is ahead of the other panes' queries.
  const verdict = useMemo(() => {
    const asked = isReading ? undefined : unit.ask("dump.why", {});
    asked?.catch(() => {}); // useQuery reports it, unless a newer one has taken its place.
    return asked;
  }, [summary]);
  const { value: why, problem } = useQuery(() => verdict, [verdict]);

  const hasOnlyExecutions = summary.traces === 0 && summary.executions > 0;
  useEffect(() => {
    const origin = why?.origin?.digest.value ?? null;
    session.start.value = {
      pane: origin?.list ?? (hasOnlyExecutions ? "executions" : "traces"),
      selected: origin,
    };
  }, [why, hasOnlyExecutions]);

  const pane = session.pane.value;
  const panes: [Pane, string][] = [
    ["traces", `Traces ${formatCount(summary.traces)}`],
    ["executions", `Executions ${formatCount(summary.executions)}`],
    ["source", "Source"],
  ];
  if (summary.pytorch_version) panes.shift(); // Its ops all run eagerly.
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
  const dump = currentDump.value;
  return dump ? <DumpView key={dump.unit} dump={dump} /> : null;
}
