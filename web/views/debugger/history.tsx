import { useMemo, useState } from "preact/hooks";
import type { History as Figures, Value } from "#api";
import { counted, formatCount } from "../../engine/format.ts";
import { theme } from "../../state/settings.ts";
import { cssValue } from "../../widgets/canvas.ts";
import { LineChart } from "../../widgets/chart/line-chart.tsx";
import { type Interval, type Line, nearestIndex } from "../../widgets/chart/lines.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Section } from "./section.tsx";
import { type DumpProps, keyOf, sessionOf } from "./session.ts";

const PIXELS = 400;

type Figure = [key: Exclude<keyof Figures, "count" | "current">, label: string, colour: string];

// NaNs and infinities each have an axis of their own, as a few would vanish beside the finite ones.
const CHARTS: Record<string, Figure[]> = {
  "NaN elements": [["nan", "NaN", "nan"]],
  "Infinite elements": [
    ["neg_inf", "-Inf", "inf"],
    ["pos_inf", "+Inf", "code-keyword"],
  ],
  "Finite elements": [
    ["positive", "positive", "positive"],
    ["negative", "negative", "negative"],
    ["zero", "zero", "muted"],
  ],
  "Range of the finite elements": [
    ["max", "max", "positive"],
    ["min", "min", "negative"],
  ],
};
const GROWTH = "Largest finite magnitude, on a log scale";
const FLAG: Figure = ["bad", "NaN or Inf (1) or finite (0)", "nan"];

const FAULTS: Figure[0][] = ["nan", "neg_inf", "pos_inf"];

/** The first few may be followed by thousands, so a rule marks them and the key counts them. */
function withOnset(line: Line, { times, steps }: Figures): Line {
  const first = line.y.findIndex((count) => count > 0);
  const [time = 0, count = 0] = [line.x[first], line.y[first]];
  if (first <= 0) return line;
  const step = steps[times.indexOf(time - 1)];
  const when = step ? `in step ${formatCount(step)}` : `at time ${formatCount(time)}`;
  return {
    ...line,
    rules: [time],
    remark: `first ${formatCount(count)} ${when}`,
  };
}

/** On the range's own axis, steady growth by a factor looks like one leap at the end. */
function growthOf({ min, max }: Figures, x: Float64Array): Line[] {
  const sizes = max.map((high, i) => Math.max(Math.abs(high), Math.abs(min[i] ?? 0)));
  const isShown = (_: number, i: number) => (sizes[i] ?? 0) > 0;
  const y = sizes.filter(isShown);
  if (!(Math.max(...y) > 100 * Math.min(...y))) return [];
  return [{ label: "", colour: cssValue("positive"), x: x.filter(isShown), y }];
}

/** A chart leaves out what is not recorded, and counts that stay at zero. */
function chartsOf(history: Figures): [string, Line[]][] {
  const x = history.times.map((time) => time + 1);
  const lineOf = ([key, label, colour]: Figure): Line => {
    const recorded = [...history[key].keys()].filter((i) => !Number.isNaN(history[key][i]));
    const pick = (all: Float64Array) => Float64Array.from(recorded, (i) => all[i] ?? 0);
    const line = { label, colour: cssValue(colour), x: pick(x), y: pick(history[key]) };
    return FAULTS.includes(key) ? withOnset(line, history) : line;
  };
  const charts = Object.entries(CHARTS).flatMap(([title, figures]): [string, Line[]][] => {
    const lines = figures.map(lineOf).filter(({ y }) => y.some((count) => count !== 0));
    return lines.length === 0 ? [] : [[title, lines]];
  });
  const growth = growthOf(history, x);
  if (growth.length > 0) charts.unshift([GROWTH, growth]);
  const flag = lineOf(FLAG);
  if (charts.length === 0 && flag.y.length > 0) charts.push(["Health", [flag]]);
  const cursor: Line = {
    label: "",
    colour: cssValue("accent"),
    x: x.slice(0, 0),
    y: x.slice(0, 0),
    rules: [history.current + 1],
  };
  return charts.map(([title, lines]) => [title, [...lines, cursor]]);
}

/** The same tensor in every call. Key it by the op, so that a zoom lasts while stepping. */
export function History({ dump, value }: DumpProps & { value: Value }) {
  const [zoom, setZoom] = useState<Interval | null>(null);
  const { value: history, problem } = useQuery(() => {
    const range = zoom && { first: Math.max(zoom.from - 1, 0), last: Math.max(zoom.to - 1, 0) };
    return dump.unit.ask("record.history", { value, pixels: PIXELS, ...range });
  }, [dump.summary, keyOf(value), zoom]);
  const charts = useMemo(() => (history ? chartsOf(history) : []), [history, theme.value]);
  if (!history || history.count < 2 || charts.length === 0)
    return <ProblemNote problem={problem} />;

  const pick = (x: number) => {
    const index = history.records[nearestIndex(history.times, x - 1)];
    if (index !== undefined) void sessionOf(dump).goTo({ ...value, index });
  };
  return (
    <Section
      title="History"
      action={<span class="muted">ran {counted(history.count, "time")}; click to go to one</span>}
    >
      {charts.map(([title, lines]) => (
        <div key={title}>
          <p class="history-key muted">
            <span class="spacer">{title}</span>
            {lines.map(
              ({ label, colour, remark }) =>
                label && (
                  <span key={label}>
                    <span class="swatch" style={{ background: colour }} /> {label}
                    {remark && `, ${remark}`}
                  </span>
                ),
            )}
          </p>
          <div class="history-plot">
            <LineChart
              label={title}
              lines={lines}
              isLog={title === GROWTH}
              xName="time no."
              zoom={zoom}
              onZoom={setZoom}
              onPick={pick}
            />
          </div>
        </div>
      ))}
    </Section>
  );
}
