// The text of one point: a string, or a table of strings.
import { Download } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import type { LoggedPoint, Problem, SeriesPoint, TextPage } from "#api";
import { formatCount, formatShape, formatTime } from "../../engine/format.ts";
import { problemOf } from "../../engine/problem.ts";
import type { Unit } from "../../engine/unit.ts";
import { CopyButton, IconButton, ProblemNote } from "../../widgets/controls.tsx";
import { download } from "../../widgets/download.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { useOnScreen } from "../../widgets/use-size.ts";
import { Markdown } from "./markdown.tsx";
import { RawText } from "./raw-text.tsx";

/** Adds pages to those that are read, up to `count` more. */
async function readOn(unit: Unit, of: SeriesPoint, text: TextPage, count: number) {
  const cells = [...text.cells];
  let { next } = text;
  for (let pages = 0; next && pages < count; pages++) {
    const page: TextPage = await unit.ask("summary.text", { of, from: next });
    const start = next.byte > 0 ? (cells.pop() ?? "") : "";
    cells.push(...page.cells.map((cell, i) => (i === 0 ? start + cell : cell)));
    next = page.next;
  }
  return { ...text, cells, next };
}

/** Where a row lies along all axes but the last. */
function rowIndices(shape: number[], row: number): number[] {
  const indices: number[] = [];
  let rest = row;
  for (const extent of shape.slice(0, -1).reverse()) {
    indices.unshift(rest % extent);
    rest = Math.floor(rest / extent);
  }
  return indices;
}

const isOneString = ({ shape }: TextPage) => shape.every((extent) => extent === 1);
const columnsOf = ({ shape }: TextPage) => (shape.length > 1 ? (shape.at(-1) ?? 1) : 1);

function rowsOf(text: TextPage): string[][] {
  const columns = columnsOf(text);
  return Array.from({ length: Math.ceil(text.cells.length / columns) || 0 }, (_, row) =>
    text.cells.slice(row * columns, (row + 1) * columns),
  );
}

function Strings({ text, isRaw }: { text: TextPage; isRaw: boolean }) {
  const { shape, cells } = text;
  const Cell = isRaw ? RawText : Markdown;
  if (cells.length === 0)
    return <p class="muted">No strings: the shape is {formatShape(shape)}.</p>;
  if (isOneString(text)) return cells[0] ? <Cell text={cells[0]} /> : <p class="muted">Empty</p>;
  return (
    <table>
      <tbody>
        {rowsOf(text).map((row, i) => (
          <tr key={i}>
            {shape.length > 2 && (
              <th scope="row" class="mono muted">
                {formatShape([...rowIndices(shape, i), ":"])}
              </th>
            )}
            {row.map((cell, column) => (
              <td key={column}>
                <Cell text={cell} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

type Props = { unit: Unit; series: number; logged: LoggedPoint; name: string; isRaw: boolean };

export function TextEntry({ unit, series, logged, name, isRaw }: Props) {
  const item = useRef<HTMLLIElement>(null);
  const isOnScreen = useOnScreen(item);
  const of = { series, point: logged.point };
  const [pages, setPages] = useState(1);
  const [saveProblem, setSaveProblem] = useState<Problem | undefined>(undefined);
  const kept = useRef<{ unit: Unit; pages: number; text: TextPage } | null>(null);
  const { value: text, problem } = useQuery(async () => {
    if (!isOnScreen) return undefined;
    const read =
      kept.current?.unit === unit
        ? kept.current
        : { pages: 1, text: await unit.ask("summary.text", { of }) };
    kept.current = { unit, pages, text: await readOn(unit, of, read.text, pages - read.pages) };
    return kept.current.text;
  }, [unit, pages, isOnScreen]);

  async function save(start: TextPage) {
    try {
      const { cells } = await readOn(unit, of, start, Number.POSITIVE_INFINITY);
      download(new Blob(cells), `${name}.txt`);
    } catch (error) {
      setSaveProblem(problemOf(error));
    }
  }

  const asLines = (whole: TextPage) =>
    rowsOf(whole)
      .map((row) => row.join("\t"))
      .join("\n");
  return (
    <li ref={item}>
      <header class="muted">
        <b>step {formatCount(logged.step)}</b>
        <span class="spacer">{formatTime(logged.wall_time)}</span>
        {text && !text.next && <CopyButton label="Copy the text" text={() => asLines(text)} />}
        {text && isOneString(text) && (
          <IconButton icon={Download} label="Save the text" onClick={() => save(text)} />
        )}
      </header>
      <ProblemNote problem={problem ?? saveProblem} />
      <div class="text-body">{text && <Strings text={text} isRaw={isRaw} />}</div>
      {text?.next && (
        <button type="button" class="button" onClick={() => setPages(pages * 2)}>
          Show more
        </button>
      )}
    </li>
  );
}
