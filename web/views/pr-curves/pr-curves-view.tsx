import { addressed } from "../../state/address.ts";
import { shownTags } from "../../state/tag-groups.ts";
import { Dashboard } from "../../widgets/dashboard.tsx";
import { addressedStep, StepControl } from "../../widgets/steps/step-control.tsx";
import { PrCard } from "./pr-card.tsx";
import "./pr-curves.css";

const tags = shownTags((tag) => tag.plugin === "pr_curves");
const step = addressedStep("pr_step");
const threshold = addressed("pr_threshold", 0.5, {
  accepts: (value): value is number => typeof value === "number" && value >= 0 && value <= 1,
});

function setThreshold(value: number) {
  threshold.value = Number(value.toFixed(4));
}

export function PrCurvesView() {
  const controls = (
    <>
      <StepControl tags={tags.value} step={step} />
      <label class="pr-threshold">
        <span class="muted">Threshold</span>
        <input
          type="range"
          aria-label="Threshold"
          min={0}
          max={1}
          step={0.005}
          value={threshold.value}
          onInput={(event) => setThreshold(event.currentTarget.valueAsNumber)}
        />
        {threshold.value.toFixed(3)}
      </label>
    </>
  );
  return (
    <Dashboard what="PR curves" tags={tags.value} controls={controls}>
      {(tag) => (
        <PrCard tag={tag} step={step.value} threshold={threshold.value} onPick={setThreshold} />
      )}
    </Dashboard>
  );
}
