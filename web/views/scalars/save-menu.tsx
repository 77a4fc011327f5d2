import { ImageDown } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Problem } from "#api";
import { problemOf } from "../../engine/problem.ts";
import { FIGURE_WIDTH_PX, figureOf, pngBlob, svgBlob } from "../../widgets/chart/figure.ts";
import type { Interval } from "../../widgets/chart/lines.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { download } from "../../widgets/download.ts";
import { Popover } from "../../widgets/popover.tsx";
import type { Chart } from "./charts.ts";
import { fetchScene } from "./scene.ts";

export function SaveMenu({ chart, zoom }: { chart: Chart; zoom: Interval | null }) {
  const [problem, setProblem] = useState<Problem | undefined>(undefined);
  async function save(format: "png" | "svg") {
    try {
      const { scene, settings, notes } = await fetchScene(chart, zoom, FIGURE_WIDTH_PX);
      const { members, title } = chart;
      const quantity = members.length === 1 ? (members[0]?.tag.tag ?? "") : "value";
      const yName =
        settings.smoothing > 0 ? `${quantity}, smoothed by ${settings.smoothing}` : quantity;
      const figure = figureOf(
        scene,
        title.tag,
        yName,
        notes.map(({ text }) => text),
      );
      download(
        format === "svg" ? svgBlob(figure) : await pngBlob(figure),
        `${title.tag}.${format}`,
      );
    } catch (error) {
      setProblem(problemOf(error));
    }
  }
  return (
    <Popover label="Save the chart" class="icon-button" face={<ImageDown size={15} />}>
      <button type="button" class="button" onClick={() => save("png")}>
        Save as PNG
      </button>
      <button type="button" class="button" onClick={() => save("svg")}>
        Save as SVG
      </button>
      <ProblemNote problem={problem} />
    </Popover>
  );
}
