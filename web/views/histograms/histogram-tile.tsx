import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { HistogramChart, HistogramFaults } from "#api";
import { counted, formatCount } from "../../engine/format.ts";
import { runJob } from "../../engine/job.ts";
import { colourOf } from "../../state/run-choice.ts";
import { purgesMedia } from "../../state/settings.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import { EmptyState, ProblemNote } from "../../widgets/controls.tsx";
import { RunTile, whyNoPoint } from "../../widgets/steps/run-tiles.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { useOnScreen, useSize } from "../../widgets/use-size.ts";
import { HistogramPlot } from "./histogram-plot.tsx";
import { isClipped, type Mode, mode, zoom } from "./settings.ts";

const MOST_RIDGES = 25;

/** An odd number of bins puts a constant in the middle of one. */
function detailFor(shown: Mode, width: number) {
  if (shown === "ridges") return { slices: MOST_RIDGES, bins: 49, merge: false };
  return { slices: Math.ceil(width / 2), bins: shown === "heat" ? 65 : 0, merge: true };
}

type FlagProps = { faults: HistogramFaults; name: string; tone: string; meaning: string };

function FaultFlag({ faults: { count, steps }, name, tone, meaning }: FlagProps) {
  if (count === 0) return null;
  return (
    <span
      class={`flag ${tone}`}
      title={`Marked and not drawn: ${counted(count, "step")} ${meaning}.`}
    >
      {`${name} at step ${formatCount(steps[0] ?? 0)}`}
      {count > 1 && ` and ${formatCount(count - 1)} more`}
    </span>
  );
}

function Summary({ chart }: { chart: HistogramChart }) {
  const { count, empty } = chart;
  return (
    <>
      <span class="muted spacer">
        {counted(count, "step")}
        {empty > 0 && `, ${formatCount(empty)} empty`}
      </span>
      <FaultFlag faults={chart.nan} name="NaN" tone="is-nan" meaning="with a NaN" />
      <FaultFlag faults={chart.infinite} name="Inf" tone="is-inf" meaning="with an infinity" />
      <FaultFlag
        faults={chart.malformed}
        name="Not a histogram"
        tone="is-bad"
        meaning="without rows of left edge, right edge and count"
      />
    </>
  );
}

export function HistogramTile({ source: { run, series, tag } }: { source: RunSeries }) {
  const tile = useRef<HTMLElement>(null);
  const isOnScreen = useOnScreen(tile);
  const { width } = useSize(tile);
  const [shareRead, setShareRead] = useState(1);

  const isWanted = useRef(false);
  useLayoutEffect(() => {
    isWanted.current = isOnScreen;
    return () => {
      isWanted.current = false;
    };
  }, [isOnScreen]);

  const { value: drawn, problem } = useQuery(async () => {
    // The engine keeps what it has read, so a tile that comes back on screen goes on from there.
    if (!isWanted.current) return undefined;
    const shown = mode.peek();
    const request = {
      series,
      purge: purgesMedia.peek(),
      steps: zoom.peek(),
      clip: isClipped.peek(),
      ...detailFor(shown, width),
    };
    const leaving = new AbortController();
    const chart = await runJob(run.unit, "summary.histograms", request, {
      signal: leaving.signal,
      onStep({ progress }) {
        setShareRead(progress);
        if (!isWanted.current) leaving.abort();
      },
    }).catch((error) => {
      if (!leaving.signal.aborted) throw error;
    });
    return chart ? { chart, mode: shown } : undefined;
  }, [
    run.unit,
    run.summary,
    series,
    isOnScreen,
    width,
    purgesMedia.value,
    mode.value,
    zoom.value,
    isClipped.value,
  ]);

  function renderBody() {
    if (problem) return <ProblemNote problem={problem} />;
    if (!drawn) {
      return shareRead < 1 && <EmptyState>Reading… {Math.floor(shareRead * 100)}%</EmptyState>;
    }
    if (drawn.chart.count === 0) {
      const why = zoom.value ? "Nothing is logged within these steps." : whyNoPoint(null);
      return <EmptyState>{why}</EmptyState>;
    }
    if (drawn.chart.sizes.length === 0) return <EmptyState>No step has values to draw.</EmptyState>;
    return isOnScreen && <HistogramPlot {...drawn} colour={colourOf(run)} label={tag} />;
  }

  return (
    <RunTile run={run} tileRef={tile} header={drawn && <Summary chart={drawn.chart} />}>
      <div class="histogram-body stack">{renderBody()}</div>
    </RunTile>
  );
}
