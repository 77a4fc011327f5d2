// The points behind one chart, as CSV.
import type { CurveRows, LineCursor } from "#api";
import { trackOf } from "./asking.ts";
import { type Plan, rangeOf } from "./scene.ts";

const HEADER = "run,group,tag,line,step,wall_time,x,value,smoothed,superseded\n";

/** Every point within the x axis, of each run on the chart and of the tags that bound its band. */
export async function chartCsv(plan: Plan): Promise<Blob> {
  const asking = { ...plan.settings, range: await rangeOf(plan), pixels: 1 };
  const tags = plan.chart.members.flatMap(({ tag, lower, upper }) => [tag, lower, upper]);
  // A browser may keep blobs on disk, where it must keep arrays in memory.
  const parts = [new Blob([HEADER])];
  for (const source of tags.flatMap((tag) => tag?.sources ?? [])) {
    const { run, tag, derived } = source;
    const name = derived ? run.training.name : run.name;
    const cells = [name, asking.groups?.get(run.id)?.label ?? "", tag];
    const track = trackOf(source, asking);
    for (let from: LineCursor | null = { line: 0, row: 0 }; from; ) {
      const rows: CurveRows = await run.unit.ask("run.curve_csv", { track, cells, from });
      parts.push(new Blob([rows.text]));
      from = rows.next;
    }
  }
  return new Blob(parts, { type: "text/csv" });
}
