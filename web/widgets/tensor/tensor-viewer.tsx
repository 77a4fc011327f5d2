import { Maximize2, Minimize2 } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Problem, SliceLayout, TensorFigures, TensorStatistics } from "#api";
import {
  counted,
  formatCount,
  formatExact,
  formatNumber,
  formatShape,
} from "../../engine/format.ts";
import { problemOf } from "../../engine/problem.ts";
import type { Unit } from "../../engine/unit.ts";
import { refreshNoticesAbout } from "../../state/late-notices.ts";
import { CopyButton, EmptyState, Facts, IconButton, ProblemNote, Segments } from "../controls.tsx";
import { useHotkeys } from "../use-hotkeys.ts";
import { useJob } from "../use-job.ts";
import { useQuery } from "../use-query.ts";
import type { SliceRequest, TensorRequest } from "./address.ts";
import { type GridCell, indicesOf } from "./axes.ts";
import { HeatMap } from "./heat-map.tsx";
import { Histogram } from "./histogram.tsx";
import { SliceActions } from "./slice-actions.tsx";
import { SliceControls } from "./slice-controls.tsx";
import { cellOf, TensorGrid } from "./tensor-grid.tsx";
import { Working } from "./working.tsx";
import "./tensor-viewer.css";

const DISPLAYS = [
  ["grid", "Values"],
  ["heat", "Heat map"],
  ["histogram", "Histogram"],
] as const;

type Slice = { unit: Unit; address: SliceRequest; layout: SliceLayout };

function Statistics({
  figures: {
    statistics: { counts, digits, mean, deviation },
    is_verified,
  },
  layout: { dtype, shape, rows, columns },
}: {
  figures: TensorFigures;
  layout: SliceLayout;
}) {
  const size = shape.reduce((product, extent) => product * extent, 1);
  const hasFinite = counts.min <= counts.max;
  const byKind = {
    NaN: counts.nan,
    "+Inf": counts.pos_inf,
    "-Inf": counts.neg_inf,
    Zeros: counts.zero,
  };
  return (
    <Facts
      entries={{
        "Whole tensor, not the slice:": rows * columns < size && counted(size, "element"),
        Min: hasFinite && (digits?.min ?? formatExact(counts.min, dtype)),
        Max: hasFinite && (digits?.max ?? formatExact(counts.max, dtype)),
        Mean: hasFinite && formatNumber(mean, 7),
        Std: hasFinite && formatNumber(deviation, 7),
        ...Object.fromEntries(
          Object.entries(byKind).map(([name, count]) => [name, count > 0 && formatCount(count)]),
        ),
        Checksum: is_verified && "verified",
      }}
    />
  );
}

/** A tensor that is not in memory has its histogram made only now, since that takes more passes. */
function WholeHistogram({
  unit,
  address: { tensor },
  statistics,
}: Slice & { statistics: TensorStatistics }) {
  const { counts, histogram } = statistics;
  const isAtHand = histogram.length > 0 || counts.min > counts.max;
  const { step, problem, isStale } = useJob(
    isAtHand ? undefined : unit,
    "tensor.statistics",
    tensor,
    [tensor],
  );
  if (isAtHand) return <Histogram statistics={statistics} />;
  if (step?.is_done && !isStale) return <Histogram statistics={step.value} />;
  return (
    <EmptyState>
      {problem ? (
        <ProblemNote problem={problem} />
      ) : (
        <Working label="Counting" share={isStale ? 0 : (step?.progress ?? 0)} />
      )}
    </EmptyState>
  );
}

/** The chosen element, in full precision. */
function ChosenElement({ unit, address, layout, cell }: Slice & { cell: GridCell }) {
  const { value: element } = useQuery(async () => {
    const found = cellOf(
      await unit.ask("tensor.window", { of: address, box: { ...cell, rows: 1, columns: 1 } }),
      cell,
    );
    return {
      at: indicesOf(layout, cell),
      text: found?.text ?? formatExact(found?.number ?? 0, layout.dtype),
    };
  }, [address, cell]);
  if (!element) return null;
  return (
    <>
      <output
        class="mono"
        aria-label="Chosen element"
      >{`${formatShape(element.at)} = ${element.text}`}</output>
      <CopyButton label="Copy the value" text={() => element.text} />
    </>
  );
}

type Props = {
  unit: Unit;
  tensor: TensorRequest;
  name: string;
  /** The height that it asks for, if the tensor can fill it. */
  mostRows?: number;
};

/**
 * Shows a tensor of any size, asking only for what is on screen. Given another tensor it keeps
 * its slice and its display, so key it by its tensor unless the two are steps of one series.
 */
export function TensorViewer({ unit, tensor, name, mostRows = 12 }: Props) {
  const [notation, setNotation] = useState("");
  const [display, setDisplay] = useState<(typeof DISPLAYS)[number][0]>("grid");
  const [chosen, setChosen] = useState<GridCell | null>(null);
  const [isExpanded, setExpanded] = useState(false);
  const [note, setNote] = useState<Problem | undefined>(undefined);
  useHotkeys(isExpanded ? { Escape: () => setExpanded(false) } : {});

  const whole = useMemo(() => ({ unit, tensor }), [unit, JSON.stringify(tensor)]);
  // A slice that is half typed leaves the last good one on screen, or else the whole tensor.
  const lastGood = useRef<Slice | undefined>(undefined);
  const asked = useQuery(async (): Promise<{ slice: Slice; problem?: Problem }> => {
    async function sliceBy(text: string): Promise<Slice> {
      const address = { tensor: whole.tensor, slice: text };
      lastGood.current = { unit, address, layout: await unit.ask("tensor.layout", address) };
      return lastGood.current;
    }
    try {
      return { slice: await sliceBy(notation) };
    } catch (error) {
      const last = lastGood.current;
      const isOfThisTensor = last?.unit === unit && last.address.tensor === whole.tensor;
      return { slice: isOfThisTensor ? last : await sliceBy(""), problem: problemOf(error) };
    }
  }, [whole, notation]);
  const slice = asked.value?.slice;
  useEffect(() => {
    setChosen(null);
    setNote(undefined);
  }, [slice]);

  const isReal = slice?.layout.is_real ?? false;
  const { step: soFar, problem: unread } = useJob(
    isReal ? slice?.unit : undefined,
    "tensor.figures",
    slice?.address.tensor ?? {},
    [slice?.address.tensor],
  );
  const figures = soFar?.is_done ? soFar.value : undefined;
  const statistics = figures?.statistics;
  useEffect(() => {
    if (figures?.damage) refreshNoticesAbout(figures.damage.path);
  }, [figures]);
  const working = soFar && !statistics && (
    <Working label="Reading every element" share={soFar.progress} />
  );
  if (!slice)
    return asked.problem ? <ProblemNote problem={asked.problem} /> : <p class="muted">Reading…</p>;

  const { layout } = slice;
  const counts = soFar?.value.statistics.counts;
  const largest = Math.max(-(counts?.min ?? 0), counts?.max ?? 0, 0);
  const showCell = (cell: GridCell) => {
    setChosen(cell);
    setDisplay("grid");
  };

  function renderDisplay(shown: Slice) {
    if (layout.rows === 0) return <EmptyState>There are no elements.</EmptyState>;
    if (isReal && display === "heat")
      return <HeatMap {...shown} largest={largest} onChoose={showCell} />;
    if (isReal && display === "histogram")
      return statistics ? (
        <WholeHistogram {...shown} statistics={statistics} />
      ) : (
        <EmptyState>{working}</EmptyState>
      );
    return <TensorGrid {...shown} largest={largest} chosen={chosen} onChoose={setChosen} />;
  }

  const rowsInView = display === "grid" ? Math.min(layout.rows + 1.6, mostRows) : mostRows;
  return (
    <section class={`tensor-viewer ${isExpanded ? "is-expanded" : ""}`} aria-label="Tensor viewer">
      <div class="tensor-bar">
        {isReal && (
          <Segments label="Display" value={display} options={DISPLAYS} onChange={setDisplay} />
        )}
        <span class="mono muted clipped spacer">{`${isExpanded ? `${name}  ` : ""}${layout.dtype} ${formatShape(layout.shape)}`}</span>
        <IconButton
          icon={isExpanded ? Minimize2 : Maximize2}
          label={isExpanded ? "Shrink the viewer" : "Expand the viewer"}
          onClick={() => setExpanded(!isExpanded)}
        />
      </div>
      <SliceControls notation={notation} layout={layout} onChange={setNotation} />
      <ProblemNote
        problem={asked.value?.problem ?? note ?? unread ?? figures?.damage ?? undefined}
      />
      <div class="tensor-display stack" style={{ "--rows": Math.max(rowsInView, 2.6) }}>
        {renderDisplay(slice)}
      </div>
      <SliceActions
        {...slice}
        name={name}
        isAsTyped={slice.address.slice === notation && slice.address.tensor === whole.tensor}
        counts={counts}
        chosen={chosen}
        onFound={showCell}
        onProblem={setNote}
      />
      {chosen && (
        <div class="tensor-bar">
          <ChosenElement {...slice} cell={chosen} />
        </div>
      )}
      {working}
      {figures && <Statistics figures={figures} layout={layout} />}
    </section>
  );
}
