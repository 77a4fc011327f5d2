// What the keys do to a line chart.
import type { Interval, Scene } from "./lines.ts";

/** The x to read out, the zoom to propose, or both. */
export type KeyOutcome = { x?: number; zoom?: Interval | null };

/** The drawn x within `span` that is nearest to `from` in a direction, or else `from`. */
function neighbour({ lines }: Scene, span: Interval, from: number, direction: 1 | -1): number {
  let best: number | null = null;
  for (const line of lines.flatMap((one) => [one, ...(one.ghosts ?? [])])) {
    for (const x of line.x) {
      const isAhead = (x - from) * direction > 0 && x >= span.from && x <= span.to;
      if (isAhead && (best === null || (best - x) * direction > 0)) best = x;
    }
  }
  return best ?? from;
}

/** `span` is what the chart shows, and `at` the x that is read out, if any. */
export function afterKey(
  { key, shiftKey }: Pick<KeyboardEvent, "key" | "shiftKey">,
  scene: Scene,
  span: Interval,
  at: number | null,
): KeyOutcome | null {
  const width = span.to - span.from;
  const within = (x: number) => Math.min(Math.max(x, span.from), span.to);
  const x = within(at ?? span.from + width / 2);
  const zoomTo = (from: number, to: number): Interval =>
    (scene.xKind ?? "count") === "count"
      ? { from: Math.floor(from), to: Math.ceil(to) }
      : { from, to };
  const scaled = (by: number) => zoomTo(x - (x - span.from) * by, x + (span.to - x) * by);

  function move(direction: 1 | -1): KeyOutcome {
    if (!shiftKey) return { x: neighbour(scene, span, x, direction) };
    const shift = (direction * width) / 4;
    return scene.zoom ? { x: x + shift, zoom: zoomTo(span.from + shift, span.to + shift) } : {};
  }

  const outcomes: Record<string, () => KeyOutcome> = {
    ArrowLeft: () => move(-1),
    ArrowRight: () => move(1),
    PageUp: () => ({ x: within(x - width / 10) }),
    PageDown: () => ({ x: within(x + width / 10) }),
    Home: () => ({ x: span.from }),
    End: () => ({ x: span.to }),
    "+": () => ({ zoom: scaled(0.5) }),
    "=": () => ({ zoom: scaled(0.5) }),
    "-": () => ({ zoom: null }),
  };
  return outcomes[key]?.() ?? null;
}
