import { ZoomOut } from "lucide-preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Curve } from "#api";
import { formatCount, formatExact, formatNumber } from "../../engine/format.ts";
import { colourOf } from "../../state/run-choice.ts";
import type { Tag as TagChart } from "../../state/tag-groups.ts";
import type { OpenRun } from "../../state/units.ts";
import { LineChart } from "../../widgets/chart/line-chart.tsx";
import type { Interval, Line } from "../../widgets/chart/lines.ts";
import { IconButton, ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { useOnScreen, useSize } from "../../widgets/use-size.ts";

const LEGEND_ROWS_IN_VIEW = 5;

type Drawn = { run: OpenRun; curve: Curve };

function Figure({ value }: { value: number | null }) {
  if (value === null) return <td class="muted">–</td>;
  const kind = Number.isNaN(value) ? "is-nan" : Number.isFinite(value) ? "" : "is-inf";
  return (
    <td class={kind} title={formatExact(value, "")}>
      {formatNumber(value, 4)}
    </td>
  );
}

function Legend({ drawn }: { drawn: Drawn[] }) {
  return (
    <table>
      <thead>
        <tr>
          {["Run", "Last", "Min", "Max", "Points"].map((title) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {drawn.map(({ run, curve }) => (
          <tr key={run.id}>
            <td>
              <div>
                <span class="swatch" style={{ background: colourOf(run) }} />
                <span class="clipped" title={run.name}>
                  {run.name}
                </span>
                {curve.first_nan_step !== null ? (
                  <span class="flag is-nan">NaN at {formatCount(curve.first_nan_step)}</span>
                ) : (
                  curve.first_inf_step !== null && (
                    <span class="flag is-inf">Inf at {formatCount(curve.first_inf_step)}</span>
                  )
                )}
              </div>
            </td>
            <Figure value={curve.last} />
            <Figure value={curve.min} />
            <Figure value={curve.max} />
            <td>{formatCount(curve.count)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function ScalarCard({ chart, isLog }: { chart: TagChart; isLog: boolean }) {
  const card = useRef<HTMLElement>(null);
  const isOnScreen = useOnScreen(card);
  const pixels = Math.round(useSize(card).width * devicePixelRatio);
  const [zoom, setZoom] = useState<Interval | null>(null);

  const { value: drawn, problem } = useQuery(() => {
    if (!isOnScreen) return undefined;
    return Promise.all(
      chart.sources.map(async ({ run, series }) => ({
        run,
        curve: await run.unit.ask("run.curve", { series, pixels, range: zoom }),
      })),
    );
  }, [chart, isOnScreen, pixels, zoom]);

  const lines = useMemo(
    () =>
      drawn?.map(
        ({ run, curve }): Line => ({
          label: run.name,
          colour: colourOf(run),
          x: curve.steps,
          y: curve.values,
          rules: curve.restarts,
        }),
      ),
    [drawn],
  );

  const legendRows = Math.min(chart.sources.length, LEGEND_ROWS_IN_VIEW + 0.5) + 1;
  return (
    <section ref={card} class="card" aria-label={chart.tag}>
      <header>
        <h3 class="clipped" title={[chart.tag, chart.description].filter(Boolean).join("\n")}>
          {chart.tag}
        </h3>
        <span class="clipped muted spacer">{chart.description}</span>
        {zoom && (
          <>
            <span class="muted">{`steps ${formatCount(zoom.from)} to ${formatCount(zoom.to)}`}</span>
            <IconButton icon={ZoomOut} label="Show all steps" onClick={() => setZoom(null)} />
          </>
        )}
      </header>
      <div class="scalar-plot">
        <ProblemNote problem={problem} />
        {isOnScreen && lines && (
          <LineChart
            label={`${chart.tag} by step`}
            lines={lines}
            xName="step"
            isLog={isLog}
            zoom={zoom}
            onZoom={setZoom}
          />
        )}
      </div>
      <div class="scalar-legend" style={{ "--rows": legendRows }}>
        {drawn && <Legend drawn={drawn} />}
      </div>
    </section>
  );
}
