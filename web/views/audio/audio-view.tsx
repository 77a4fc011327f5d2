import { colourOf } from "../../state/run-choice.ts";
import { type RunSeries, shownTags } from "../../state/tag-groups.ts";
import { Dashboard } from "../../widgets/dashboard.tsx";

import { hasSeveralRuns, PointTile, TileCard } from "../../widgets/steps/run-tiles.tsx";
import { addressedStep, StepControl } from "../../widgets/steps/step-control.tsx";
import { useBatch } from "../../widgets/steps/use-batch.tsx";

import { Clip } from "./clip.tsx";
import "./audio.css";

const CLIPS_AT_A_TIME = 4;

const tags = shownTags((tag) => tag.plugin === "audio");
const step = addressedStep("audio_step");

function AudioTile({ source }: { source: RunSeries }) {
  const { run } = source;
  const { batch, point, tile } = useBatch(source, step.value, {
    query: "summary.audio",
    what: "clips",
    pageSize: CLIPS_AT_A_TIME,
  });
  return (
    <PointTile {...tile}>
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
