import type { RecordList } from "#api";
import { formatCount } from "../../engine/format.ts";
import { Dropdown, EmptyState, ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { HealthFlag } from "./labels.tsx";
import { type DumpProps, NO_CONDITIONS, sessionOf } from "./session.ts";
import { SourceFile } from "./source-text.tsx";

/** The ops that a line made, itself or through what it called. */
function LineReport({ dump, file, line }: DumpProps & { file: number; line: number }) {
  const session = sessionOf(dump);
  const { value, problem } = useQuery(async () => {
    const count = async (list: RecordList) =>
      (await dump.unit.ask("list.page", { filter: { list, file, line } })).total;
    const ops = await dump.unit.ask("dump.ops_of_line", { file, line });
    return { ops, traces: await count("traces"), executions: await count("executions") };
  }, [dump.summary, file, line]);

  function listButton(list: RecordList, count = 0) {
    const show = () => {
      session.narrow({ ...NO_CONDITIONS, file, line });
      session.show(list);
    };
    return (
      count > 0 && (
        <button
          type="button"
          class="link"
          onClick={show}
        >{`List its ${list} (${formatCount(count)})`}</button>
      )
    );
  }

  return (
    <section class="line-report" aria-label="Ops of the line">
      <header>
        <h3>Line {line}</h3>
        {listButton("traces", value?.traces)}
        {listButton("executions", value?.executions)}
      </header>
      <ProblemNote problem={problem} />
      {value?.ops.length === 0 && value.executions === 0 && (
        <p class="muted">This line made no ops.</p>
      )}
      <ul class="neighbours">
        {value?.ops.map(({ op_type, op_name, trace }, i) => (
          <li key={i}>
            <span class="clipped">
              {trace ? (
                <button type="button" class="link" onClick={() => session.select(trace.value)}>
                  {op_type}
                </button>
              ) : (
                op_type
              )}{" "}
              <span class="mono muted">{op_name}</span>
            </span>
            {trace ? <HealthFlag health={trace.health} /> : <span class="muted">not traced</span>}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function SourceBrowser({ dump }: DumpProps) {
  const session = sessionOf(dump);
  const files = [...dump.summary.files.entries()].sort(
    ([, a], [, b]) => Number(a.is_library) - Number(b.is_library),
  );
  if (!files[0]) return <EmptyState>This dump names no source files.</EmptyState>;
  const { file, line } = session.source.value ?? { file: files[0][0], line: null };
  return (
    <div class="source-browser stack spacer">
      <div class="toolbar">
        <Dropdown
          label="Source file"
          value={file}
          options={files.map(([id, { path }]) => [id, path] as const)}
          onChange={(chosen) => session.openSource(chosen, null)}
        />
        <span class="muted">Click a line to list its ops.</span>
      </div>
      <SourceFile
        key={file}
        dump={dump}
        file={file}
        line={line}
        onSelect={(chosen) => session.openSource(file, chosen)}
      />
      {line !== null && <LineReport dump={dump} file={file} line={line} />}
    </div>
  );
}
