// Saves a chart as a figure, which it shows as it will be, or as data.
import { useEffect, useState } from "preact/hooks";
import type { Problem } from "#api";
import { problemOf } from "../../engine/problem.ts";
import { type Arrangement, arrange, FIGURE_PX } from "../../state/chart-arrangement.ts";
import {
  type Figure,
  type FigurePlan,
  figureOf,
  pngBlob,
  svgBlob,
} from "../../widgets/chart/figure.ts";
import { Dropdown, ProblemNote } from "../../widgets/controls.tsx";
import { Dialog } from "../../widgets/dialog.tsx";
import { download } from "../../widgets/download.ts";
import { LookFields, SafePaletteCheck } from "../../widgets/looks-menu.tsx";
import { nameablesOf } from "../../widgets/run-list.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { NumberField } from "./arrange-menu.tsx";
import { chartCsv } from "./chart-data.ts";
import type { Chart } from "./charts.ts";
import { drawnGroups } from "./group-looks.ts";
import { type Drawn, fetchScene, type Plan, planOf, versionOf } from "./scene.ts";

/** At 96 pixels an inch, where the labels are of 9 points. */
const SIZES = [
  { name: "Report", width: 900, height: 520 },
  { name: "One column, 3.3 in", width: 320, height: 300 },
  { name: "Page width, 6.5 in", width: 624, height: 380 },
] as const;

const sizeOf = ({ width = SIZES[0].width, height = SIZES[0].height }: Arrangement) => ({
  width,
  height,
});

function figurePlanOf({ chart, arrangement }: Plan, { scene, settings, notes }: Drawn): FigurePlan {
  const [first, another] = chart.members;
  const pair = chart.tags.length > 1 ? first?.tag.sources[0]?.pair : undefined;
  const quantity = another ? (pair ?? "value") : (first?.tag.tag ?? "");
  const scaled = (name: string, isLog = false) => (isLog ? `${name} (log scale)` : name);
  const smoothed = `Smoothed by an exponential moving average of weight ${settings.smoothing}.`;
  return {
    title: arrangement.title ?? chart.title.tag,
    xLabel: arrangement.x_label ?? scaled(scene.xName, scene.isLogX),
    yLabel: arrangement.y_label ?? scaled(quantity, scene.isLog),
    notes: [...notes.map(({ text }) => text), ...(settings.smoothing > 0 ? [smoothed] : [])],
    ...sizeOf(arrangement),
  };
}

async function fetchFigure(plan: Plan): Promise<{ figure: Figure; labels: FigurePlan }> {
  // Twice the pixels, as a PNG or a print has them.
  const drawn = await fetchScene(plan, 2 * sizeOf(plan.arrangement).width);
  const labels = figurePlanOf(plan, drawn);
  return { figure: figureOf(drawn.scene, labels), labels };
}

function Preview({ figure }: { figure: Figure }) {
  const [source, setSource] = useState<string | undefined>(undefined);
  useEffect(() => {
    const address = URL.createObjectURL(svgBlob(figure));
    setSource(address);
    return () => void setTimeout(URL.revokeObjectURL, 5000, address);
  }, [figure]);
  return <img src={source} alt="The figure as it will be saved" />;
}

function SizeFields({ chart, arrangement }: Plan) {
  const { width, height } = sizeOf(arrangement);
  const preset = SIZES.find((size) => size.width === width && size.height === height);
  // The fields keep what is typed, so a preset makes them anew.
  const [presets, setPresets] = useState(0);
  return (
    <>
      <span>Size</span>
      <Dropdown
        label="Figure size"
        value={preset}
        options={[
          ...SIZES.map((size) => [size, size.name] as const),
          ...(preset ? [] : [[undefined, "Your own"] as const]),
        ]}
        onChange={(size) => {
          arrange(chart.key, { width: size?.width, height: size?.height });
          setPresets(presets + 1);
        }}
      />
      <span>Pixels</span>
      <div key={presets}>
        <NumberField
          label="Width"
          value={width}
          bounds={FIGURE_PX}
          onChange={(px) => arrange(chart.key, { width: px })}
        />
        ×
        <NumberField
          label="Height"
          value={height}
          bounds={FIGURE_PX}
          onChange={(px) => arrange(chart.key, { height: px })}
        />
      </div>
    </>
  );
}

export function FigureDialog({ chart, onClose }: { chart: Chart; onClose: () => void }) {
  const plan = planOf(chart);
  const { arrangement } = plan;
  const { value: made, problem } = useQuery(
    () => fetchFigure(plan),
    [versionOf(plan), JSON.stringify(arrangement)],
  );
  const [failure, setFailure] = useState<Problem | undefined>(undefined);
  const [isSaving, setSaving] = useState(false);

  async function save(format: "png" | "svg" | "csv") {
    setFailure(undefined);
    setSaving(true);
    try {
      const figure = format === "csv" ? undefined : (await fetchFigure(planOf(chart))).figure;
      const content = !figure
        ? chartCsv(plan)
        : format === "svg"
          ? svgBlob(figure)
          : pngBlob(figure);
      download(await content, `${arrangement.title || chart.title.tag}.${format}`);
    } catch (error) {
      setFailure(problemOf(error));
    }
    setSaving(false);
  }

  const labelField = (field: "title" | "x_label" | "y_label", name: string, usual = "") => (
    <>
      <span>{name}</span>
      <input
        class="text-box"
        aria-label={name}
        placeholder="None"
        value={arrangement[field] ?? usual}
        onInput={({ currentTarget }) => arrange(chart.key, { [field]: currentTarget.value })}
      />
    </>
  );
  const runs = plan.lines.flatMap(({ sources }) => sources.map(({ run }) => run));
  const isTaller = made && made.figure.height > Math.ceil(made.labels.height);
  return (
    <Dialog title="Save the chart" class="figure-dialog" closesOnBackdrop onClose={onClose}>
      <div class="figure-editor">
        <div class="figure-preview">{made && <Preview figure={made.figure} />}</div>
        <div class="figure-settings">
          <div class="chart-fields">
            {labelField("title", "Title", chart.title.tag)}
            {labelField("x_label", "X label", made?.labels.xLabel)}
            {labelField("y_label", "Y label", made?.labels.yLabel)}
            <SizeFields {...plan} />
            {isTaller && (
              <p class="muted">It is {made.figure.height} high, so that all its text fits.</p>
            )}
          </div>
          <SafePaletteCheck />
          <LookFields items={nameablesOf(runs, drawnGroups)} />
        </div>
      </div>
      <ProblemNote problem={failure ?? problem} />
      <footer>
        <button type="button" class="button" disabled={isSaving} onClick={() => save("csv")}>
          Save the data as CSV
        </button>
        <span class="spacer" />
        <button type="button" class="button" onClick={onClose}>
          Close
        </button>
        <button type="button" class="button" onClick={() => save("png")}>
          Save as PNG
        </button>
        <button type="button" class="button primary" onClick={() => save("svg")}>
          Save as SVG
        </button>
      </footer>
    </Dialog>
  );
}
