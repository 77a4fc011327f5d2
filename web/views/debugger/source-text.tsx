import { useMemo } from "preact/hooks";
import type { LineTally } from "#api";
import { counted, formatCount } from "../../engine/format.ts";
import { EmptyState, ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { highlight, type Piece } from "./highlight.ts";
import type { DumpProps } from "./session.ts";
import "./source.css";

const LINE_PX = 18;
const CHARACTER_PX = 7;

const renderPieces = (pieces: Piece[] = []) =>
  pieces.map(({ text, kind }, i) =>
    kind ? (
      <span key={i} class={`token-${kind}`}>
        {text}
      </span>
    ) : (
      text
    ),
  );

/** A file's coloured lines, and what each made. */
function useSource({ dump }: DumpProps, file: number) {
  const { value, problem } = useQuery(
    async () => ({ file, ...(await dump.unit.ask("dump.source", { file })) }),
    [dump.unit, dump.summary, file],
  );
  const source = useMemo(
    () =>
      value && {
        file: value.file,
        lines: highlight(value.lines),
        longest: value.lines.reduce((longest, line) => Math.max(longest, line.length), 0),
        tallies: new Map(value.tallies.map((tally) => [tally.line, tally])),
      },
    [value],
  );
  return { source: source?.file === file ? source : undefined, problem };
}

const NO_TEXT = "The dump does not hold this file's text.";

/** A few lines around one, which is marked. */
export function SourceExcerpt({
  dump,
  file,
  line,
  around,
}: DumpProps & { file: number; line: number; around: number }) {
  const { source, problem } = useSource({ dump }, file);
  if (!source) return <ProblemNote problem={problem} />;
  if (!source.lines[line - 1]) return <p class="muted">{NO_TEXT}</p>;
  const first = Math.max(line - around, 1);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: long lines are scrolled by the keys.
    <div class="source-excerpt mono" tabIndex={0}>
      <div>
        {source.lines.slice(first - 1, line + around).map((pieces, i) => (
          <div key={i} aria-current={first + i === line}>
            <span class="line-number">{first + i}</span>
            <span class="line-text">{renderPieces(pieces)}</span>
          </div>
        ))}
      </div>
    </div>
  );
}

function Tally({ tally }: { tally: LineTally | undefined }) {
  const ops = tally ? tally.graph_ops + tally.executions : 0;
  const title =
    tally && `${counted(tally.graph_ops, "graph op")}, ${counted(tally.executions, "execution")}`;
  return (
    <>
      <Cell class="line-ops" title={title}>
        {ops > 0 && counted(ops, "op")}
      </Cell>
      <Cell class="line-alerts" title={tally && counted(tally.alerts, "alert")}>
        {!!tally?.alerts && <span class="flag is-bad">{formatCount(tally.alerts)} !</span>}
      </Cell>
    </>
  );
}

type FileProps = DumpProps & {
  file: number;
  line: number | null;
  onSelect: (line: number) => void;
};

/** A whole file, with what each line made. */
export function SourceFile({ dump, file, line, onSelect }: FileProps) {
  const { source, problem } = useSource({ dump }, file);
  if (!source)
    return (
      <EmptyState>
        <ProblemNote problem={problem} />
      </EmptyState>
    );
  if (source.lines.length === 0) return <EmptyState>{NO_TEXT}</EmptyState>;
  return (
    <VirtualList
      label="Source lines"
      class="source-file mono"
      count={source.lines.length}
      rowPx={LINE_PX}
      widthPx={200 + source.longest * CHARACTER_PX}
      selected={line === null ? null : line - 1}
      onSelect={(row) => onSelect(row + 1)}
    >
      {(row) => (
        <>
          <Tally tally={source.tallies.get(row + 1)} />
          <Cell class="line-number">{row + 1}</Cell>
          <Cell class="line-text">{renderPieces(source.lines[row])}</Cell>
        </>
      )}
    </VirtualList>
  );
}
