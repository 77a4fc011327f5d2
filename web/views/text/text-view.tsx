import { useRef, useState } from "preact/hooks";
import { addressedChoice } from "../../state/address.ts";
import { setter } from "../../state/setter.ts";
import { purgesMedia } from "../../state/settings.ts";
import { type RunSeries, shownTags } from "../../state/tag-groups.ts";
import { ProblemNote, Segments } from "../../widgets/controls.tsx";
import { Dashboard } from "../../widgets/dashboard.tsx";
import { Pager } from "../../widgets/steps/pager.tsx";
import { RunTile, TileCard, whyNoPoint } from "../../widgets/steps/run-tiles.tsx";
import { addressedStep, StepControl } from "../../widgets/steps/step-control.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { useOnScreen } from "../../widgets/use-size.ts";
import { TextEntry } from "./text-entry.tsx";
import "./text.css";

const ENTRIES_AT_A_TIME = 20;
const DISPLAYS = [
  ["markdown", "Markdown"],
  ["raw", "Raw"],
] as const;

const tags = shownTags((tag) => tag.plugin === "text");
const step = addressedStep("text_step");
const display = addressedChoice("text_display", ["markdown", "raw"], true);

/** A run's entries up to the chosen step, latest first. */
function TextTile({ source: { run, series, tag } }: { source: RunSeries }) {
  const tile = useRef<HTMLElement>(null);
  const isOnScreen = useOnScreen(tile);
  const [page, setPage] = useState({ step: step.value, skip: 0 });
  const skip = page.step === step.value ? page.skip : 0;
  const { value: list, problem } = useQuery(async () => {
    if (!isOnScreen) return undefined;
    const { unit } = run;
    const request = {
      series,
      purge: purgesMedia.peek(),
      step: step.peek(),
      count: ENTRIES_AT_A_TIME,
    };
    const asked = await unit.ask("summary.points", { ...request, skip });
    const isPastEnd = skip > 0 && skip >= asked.total;
    const found = isPastEnd ? await unit.ask("summary.points", request) : asked;
    return { ...found, unit, series, skip: isPastEnd ? 0 : skip };
  }, [run.unit, run.summary, series, step.value, purgesMedia.value, skip, isOnScreen]);

  const header = list && (
    <>
      <span class="spacer" />
      <Pager
        what="entries"
        first={list.skip}
        size={ENTRIES_AT_A_TIME}
        total={list.total}
        onChange={(first) => setPage({ step: step.peek(), skip: first })}
      />
    </>
  );
  return (
    <RunTile run={run} tileRef={tile} header={header}>
      <ProblemNote problem={problem} />
      {list?.total === 0 && <p class="muted">{whyNoPoint(list.first_step)}</p>}
      <ol class="text-entries" key={`${step.value} ${list?.skip}`}>
        {list?.points.map((logged) => (
          <TextEntry
            key={logged.point}
            unit={list.unit}
            series={list.series}
            logged={logged}
            name={`${run.name} ${tag} step ${logged.step}`}
            isRaw={display.value === "raw"}
          />
        ))}
      </ol>
    </RunTile>
  );
}

export function TextView() {
  const controls = (
    <>
      <StepControl tags={tags.value} step={step} />
      <Segments
        label="Display"
        value={display.value}
        options={DISPLAYS}
        onChange={setter(display)}
      />
    </>
  );
  return (
    <Dashboard what="text" tags={tags.value} controls={controls} isWide>
      {(tag) => <TileCard tag={tag}>{(source) => <TextTile source={source} />}</TileCard>}
    </Dashboard>
  );
}
