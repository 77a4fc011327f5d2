import { useRef } from "preact/hooks";
import { type RunSeries, shownTags } from "../../state/tag-groups.ts";
import { Dashboard } from "../../widgets/dashboard.tsx";
import { hasSeveralRuns, PointTile, TileCard } from "../../widgets/steps/run-tiles.tsx";
import { addressedStep, StepControl } from "../../widgets/steps/step-control.tsx";
import { usePoint } from "../../widgets/steps/use-point.ts";
import { TensorViewer } from "../../widgets/tensor/tensor-viewer.tsx";
import { useOnScreen } from "../../widgets/use-size.ts";
import { isPlainTensor } from "./plain-tensors.ts";
import "./tensors.css";

const tags = shownTags(isPlainTensor);
const step = addressedStep("tensors_step");

function TensorTile({ source }: { source: RunSeries }) {
  const { run, tag, plugin } = source;
  const tile = useRef<HTMLElement>(null);
  const point = usePoint(source, step.value, useOnScreen(tile), async (summary) => ({
    unit: run.unit,
    tensor: { summary },
  }));
  const header = plugin && <span class="flag muted clipped">{plugin}</span>;
  return (
    <PointTile run={run} tileRef={tile} point={point} header={header}>
      <div class="tensor-tile">
        {point.value && (
          <TensorViewer {...point.value} name={`${run.name} ${tag} step ${point.logged?.step}`} />
        )}
      </div>
    </PointTile>
  );
}

export function TensorsView() {
  return (
    <Dashboard
      what="tags of other plugins"
      tags={tags.value}
      controls={<StepControl tags={tags.value} step={step} />}
      isWide={hasSeveralRuns(tags.value)}
    >
      {(tag) => <TileCard tag={tag}>{(source) => <TensorTile source={source} />}</TileCard>}
    </Dashboard>
  );
}
