// A card that sets the runs of one tag side by side.
import { type ComponentChildren, Fragment, type Ref } from "preact";
import { formatCount, formatTime } from "../../engine/format.ts";
import { colourOf } from "../../state/run-choice.ts";
import type { RunSeries, Tag } from "../../state/tag-groups.ts";
import type { OpenRun } from "../../state/units.ts";
import { ProblemNote } from "../controls.tsx";
import { CardHeader } from "../dashboard.tsx";
import { MediaNotes } from "../history-note.tsx";
import { Pager } from "./pager.tsx";
import type { PointState } from "./use-point.ts";
import "./steps.css";

/** Whether the cards need the whole width of a dashboard. */
export const hasSeveralRuns = (tags: Tag[]): boolean => tags.some((tag) => tag.sources.length > 1);

type CardProps = {
  tag: Tag;
  controls?: ComponentChildren;
  /** Returns a run's tile. */
  children: (source: RunSeries) => ComponentChildren;
};

export function TileCard({ tag, controls, children }: CardProps) {
  return (
    <section class="card" aria-label={tag.tag}>
      <CardHeader tag={tag}>{controls}</CardHeader>
      <MediaNotes sources={tag.sources} />
      <div class="run-tiles">
        {tag.sources.map((source) => (
          <Fragment key={`${source.run.id} ${source.series}`}>{children(source)}</Fragment>
        ))}
      </div>
    </section>
  );
}

/** `sample` stands in for the swatch. */
export function RunName({ run, sample }: { run: OpenRun; sample?: ComponentChildren }) {
  return (
    <>
      {sample ?? <span class="swatch" style={{ background: colourOf(run) }} />}
      <span class="clipped at-start" title={run.name}>
        <bdi>{run.name}</bdi>
      </span>
    </>
  );
}

type TileProps = {
  run: OpenRun;
  tileRef: Ref<HTMLElement>;
  /** Follows the run's name. */
  header?: ComponentChildren;
  children: ComponentChildren;
};

export function RunTile({ run, tileRef, header, children }: TileProps) {
  return (
    <article ref={tileRef} class="run-tile" aria-label={run.name}>
      <header>
        <RunName run={run} />
        {header}
      </header>
      {children}
    </article>
  );
}

export function whyNoPoint(firstStep: number | null): string {
  return firstStep === null
    ? "A restart superseded every value of this tag."
    : `Nothing is logged before step ${formatCount(firstStep)}.`;
}

export function WritePager({ point }: { point: PointState<unknown> }) {
  return (
    <Pager what="write" first={point.write} total={point.writes} onChange={point.chooseWrite} />
  );
}

/** A tile for one point. It names the step, and says why if there is nothing to show. */
export function PointTile({
  point,
  header,
  children,
  ...tile
}: TileProps & { point: PointState<unknown> }) {
  const { logged, firstStep, problem } = point;
  const fullHeader = logged && (
    <>
      <span class="muted spacer" title={formatTime(logged.wall_time)}>
        step {formatCount(logged.step)}
      </span>
      <WritePager point={point} />
      {header}
    </>
  );
  return (
    <RunTile {...tile} header={fullHeader}>
      <ProblemNote problem={problem} />
      {!logged && firstStep !== undefined && <p class="muted">{whyNoPoint(firstStep)}</p>}
      {children}
    </RunTile>
  );
}
