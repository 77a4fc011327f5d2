import { useRef, useState } from "preact/hooks";
import { colourOf } from "../../state/run-choice.ts";
import { type RunSeries, shownTags } from "../../state/tag-groups.ts";
import { Dashboard } from "../../widgets/dashboard.tsx";
import { Pager } from "../../widgets/steps/pager.tsx";
import { hasSeveralRuns, PointTile, TileCard } from "../../widgets/steps/run-tiles.tsx";
import { addressedStep, StepControl } from "../../widgets/steps/step-control.tsx";
import { usePoint } from "../../widgets/steps/use-point.ts";
import { useOnScreen } from "../../widgets/use-size.ts";
import { Clip } from "./clip.tsx";
import "./audio.css";

const CLIPS_AT_A_TIME = 4;

const tags = shownTags((tag) => tag.plugin === "audio");
const step = addressedStep("audio_step");

function AudioTile({ source }: { source: RunSeries }) {
  const { run } = source;
  const tile = useRef<HTMLElement>(null);
  const [first, setFirst] = useState(0);
  const point = usePoint(
    source,
    step.value,
    useOnScreen(tile),
    (of) => run.unit.ask("summary.audio", { of, first, count: CLIPS_AT_A_TIME }),
    [first],
  );
  const batch = point.value;
  const pager = batch && (
    <Pager
      what="clips"
      first={batch.first}
      size={CLIPS_AT_A_TIME}
      total={batch.total}
      onChange={setFirst}
    />
  );
  return (
    <PointTile run={run} tileRef={tile} point={point} header={pager}>
      {batch?.total === 0 && <p class="muted">This step holds no clip.</p>}
      {batch?.files.map((file, i) => (
        <Clip
          key={i}
          file={file}
          colour={colourOf(run)}
          name={`${run.name} ${source.tag} step ${point.logged?.step} clip ${batch.first + i + 1}`}
        />
      ))}
    </PointTile>
  );
}

export function AudioView() {
  return (
    <Dashboard
      what="audio"
      tags={tags.value}
      controls={<StepControl tags={tags.value} step={step} />}
      isWide={hasSeveralRuns(tags.value)}
    >
      {(tag) => <TileCard tag={tag}>{(source) => <AudioTile source={source} />}</TileCard>}
    </Dashboard>
  );
}
