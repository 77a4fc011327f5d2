// /data/plugin/scalars/, spelled as TensorBoard's Python spells it.
import type { ColumnsPiece, TableCursor } from "#api";
import type { Log } from "../../engine/joining/logs.ts";
import type { Unit } from "../../engine/unit.ts";
import { type Exchange, send, sendPieces } from "./http.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** TensorBoard renders a description's Markdown. For plain text this is the same. */
const paragraphsOf = (text: string) =>
  text
    .replace(/[&<>]/g, (sign) => ENTITIES[sign] ?? sign)
    .split(/\n{2,}/)
    .flatMap((paragraph) => (paragraph.trim() ? `<p>${paragraph.trim()}</p>` : []))
    .join("\n");

const scalarsOf = async (unit: Unit) =>
  (await unit.ask("run.summary", {})).tags.filter(({ plugin }) => plugin === "scalars");

export async function scalarTags(runs: Log[]) {
  const entries = [];
  for (const { name, unit } of runs) {
    const tags = (await scalarsOf(unit)).map(({ tag, display_name, description }) => [
      tag,
      { displayName: display_name, description: paragraphsOf(description) },
    ]);
    if (tags.length > 0) entries.push([name, Object.fromEntries(tags)]);
  }
  return Object.fromEntries(entries);
}

/** As Python's repr(). */
function pythonFloat(value: number): string {
  if (!Number.isFinite(value)) return String(value).replace("inity", "").toLowerCase();
  if (Object.is(value, -0)) return "-0.0";
  const size = Math.abs(value);
  if (size > 0 && (size < 1e-4 || size >= 1e16)) {
    return value.toExponential().replace(/(?<=e[+-])\d$/, "0$&");
  }
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

const jsonFloat = (value: number) => (Number.isFinite(value) ? pythonFloat(value) : `"${value}"`);

const CSV = {
  type: "text/csv; charset=utf-8",
  start: "Wall time,Step,Value\r\n",
  row: (time: number, step: bigint, value: number) =>
    `${pythonFloat(time)},${step},${pythonFloat(value)}\r\n`,
  separator: "",
  end: "",
};

const JSON_LIST: typeof CSV = {
  type: "application/json",
  start: "[",
  row: (time, step, value) => `[${jsonFloat(time)}, ${step}, ${jsonFloat(value)}]`,
  separator: ", ",
  end: "]",
};

async function* pointsAs(format: typeof CSV, unit: Unit, series: number, purge: boolean) {
  yield Buffer.from(format.start);
  let separator = "";
  for (let from: TableCursor | null = { series, point: 0 }; from; ) {
    const piece: ColumnsPiece = await unit.ask("run.columns", { from, purge, series: [series] });
    const steps = new BigInt64Array(new Uint8Array(piece.steps).buffer);
    const rows = Array.from(steps, (step, i) =>
      format.row(piece.wall_times[i] ?? 0, step, piece.values[i] ?? 0),
    );
    if (rows.length > 0) yield Buffer.from(separator + rows.join(format.separator));
    [from, separator] = [piece.next, format.separator];
  }
  yield Buffer.from(format.end);
}

export async function sendScalars(exchange: Exchange, runs: Log[], purge: boolean): Promise<void> {
  const query = new URLSearchParams(/\?.*/.exec(exchange.request.url ?? "")?.[0]);
  const [run, tag] = [query.get("run"), query.get("tag")];
  const quoted = (text: string | null) => (text === null ? "None" : `'${text}'`);
  const refuse = (status: number, message: string) =>
    send(exchange, status, { "Content-Type": "text/plain; charset=utf-8" }, message);
  if (run === null || tag === null) {
    const given = `tag=${quoted(tag)}, run=${quoted(run)}`;
    return refuse(400, `Invalid argument: Both run and tag must be specified: ${given}`);
  }
  const unit = runs.find(({ name }) => name === run)?.unit;
  const found = unit && (await scalarsOf(unit)).find((scalar) => scalar.tag === tag);
  if (!unit || !found) {
    return refuse(404, `Not found: No scalar data for run=${quoted(run)}, tag=${quoted(tag)}`);
  }
  const format = query.get("format") === "csv" ? CSV : JSON_LIST;
  await sendPieces(exchange, format.type, pointsAs(format, unit, found.series, purge));
}
