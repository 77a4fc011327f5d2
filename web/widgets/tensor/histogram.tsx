import type { TensorStatistics } from "#api";
import { counted, formatNumber } from "../../engine/format.ts";
import { EmptyState } from "../controls.tsx";

export function Histogram({ statistics: { counts, histogram } }: { statistics: TensorStatistics }) {
  if (histogram.length === 0) return <EmptyState>No element is finite.</EmptyState>;
  const tallest = Math.max(...histogram);
  const edge = (share: number) => formatNumber(counts.min * (1 - share) + counts.max * share, 4);
  return (
    <div class="histogram stack">
      <p class="muted">
        Finite elements of the whole tensor. The tallest bar holds {counted(tallest, "element")}.
      </p>
      <div class="histogram-bars" role="img" aria-label="Histogram of the tensor">
        {[...histogram].map((count, i) => (
          <div
            key={i}
            title={`${edge(i / histogram.length)} to ${edge((i + 1) / histogram.length)}: ${counted(count, "element")}`}
          >
            {count > 0 && <div style={{ height: `${(count / tallest) * 100}%` }} />}
          </div>
        ))}
      </div>
      <div class="histogram-axis muted">
        {[0, 0.25, 0.5, 0.75, 1].map((share) => (
          <span key={share}>{edge(share)}</span>
        ))}
      </div>
    </div>
  );
}
