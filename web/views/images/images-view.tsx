import { addressed, addressedChoice } from "../../state/address.ts";
import { setter } from "../../state/setter.ts";
import { type RunSeries, shownTags } from "../../state/tag-groups.ts";
import { Segments } from "../../widgets/controls.tsx";
import { Dashboard } from "../../widgets/dashboard.tsx";

import { hasSeveralRuns, PointTile, TileCard } from "../../widgets/steps/run-tiles.tsx";
import { addressedStep, StepControl } from "../../widgets/steps/step-control.tsx";
import { useBatch } from "../../widgets/steps/use-batch.tsx";

import { Picture } from "./picture.tsx";
import "./images.css";

const IMAGES_AT_A_TIME = 12;
const SIZES = [
  ["fit", "Fit"],
  ["1", "True size"],
  ["4", "4×"],
] as const;

const tags = shownTags((tag) => tag.plugin === "images");
const step = addressedStep("images_step");
const size = addressedChoice("images_size", ["fit", "1", "4"], true);
const isGain = (value: unknown): value is number =>
  typeof value === "number" && value >= 0 && value <= 4;
const gains = {
  Brightness: addressed("images_brightness", 1, { accepts: isGain }),
  Contrast: addressed("images_contrast", 1, { accepts: isGain }),
};

function ImageTile({ source }: { source: RunSeries }) {
  const { run } = source;
  const { batch, point, tile } = useBatch(source, step.value, {
    query: "summary.images",
    what: "images",
    pageSize: IMAGES_AT_A_TIME,
  });
  const filter = `brightness(${gains.Brightness.value}) contrast(${gains.Contrast.value})`;
  return (
    <PointTile {...tile}>
      {batch?.total === 0 && <p class="muted">This step holds no image.</p>}
      <div
        class={`pictures ${size.value === "fit" ? "is-fitted" : ""}`}
        style={{ "--filter": filter }}
      >
        {batch?.files.map((file, i) => (
          <Picture
            key={i}
            file={file}
            name={`${run.name} ${source.tag} step ${point.logged?.step} image ${batch.first + i + 1}`}
            zoom={size.value === "fit" ? null : Number(size.value)}
          />
        ))}
      </div>
    </PointTile>
  );
}

function GainControls() {
  const reset = () => {
    for (const gain of Object.values(gains)) gain.value = 1;
  };
  return (
    <>
      {Object.entries(gains).map(([name, gain]) => (
        <label key={name} class="image-gain muted" title={`${name} ${gain.value}×`}>
          {name}
          <input
            type="range"
            min={0}
            max={4}
            step={0.05}
            value={gain.value}
            onInput={(event) => {
              gain.value = event.currentTarget.valueAsNumber;
            }}
          />
        </label>
      ))}
      <button
        type="button"
        class="button"
        title="Show the colours as they were logged"
        disabled={Object.values(gains).every((gain) => gain.value === 1)}
        onClick={reset}
      >
        Reset
      </button>
    </>
  );
}

export function ImagesView() {
  const controls = (
    <>
      <StepControl tags={tags.value} step={step} />
      <Segments label="Size" value={size.value} options={SIZES} onChange={setter(size)} />
      <GainControls />
    </>
  );
  return (
    <Dashboard
      what="images"
      tags={tags.value}
      controls={controls}
      isWide={hasSeveralRuns(tags.value)}
    >
      {(tag) => <TileCard tag={tag}>{(source) => <ImageTile source={source} />}</TileCard>}
    </Dashboard>
  );
}
