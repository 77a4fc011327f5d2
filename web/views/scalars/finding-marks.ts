// The findings that a chart's curves show, as marks on its axis of steps.
import { findingsOf, keyOfFinding, showInOverview } from "../../state/findings.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import type { ChartMark } from "../../widgets/chart/marks.tsx";

/** Reads signals. A finding is about a whole training, so the pieces of a split one have none. */
export function findingMarks(sources: readonly RunSeries[]): ChartMark[] {
  return sources.flatMap(({ run, series }) => {
    const findings = run.training.whole ? [] : (findingsOf(run)?.findings ?? []);
    if (findings.length === 0) return [];
    const tag = run.summary.tags.find((one) => one.series === series)?.tag;
    // A restart has a dashed rule of its own.
    return findings
      .filter(({ kind }) => kind !== "restart")
      .flatMap((finding) =>
        [finding.lead, ...finding.clues]
          .filter(({ spot }) => spot.run === run.part.name && spot.tag === tag)
          .map(
            ({ text, spot }): ChartMark => ({
              x: spot.x,
              tone: finding.is_error ? "nan" : "inf",
              title: `${run.training.name}: ${text}`,
              onClick: () => showInOverview(keyOfFinding(run.training, finding)),
            }),
          ),
      );
  });
}
