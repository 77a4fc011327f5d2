import type { Signal } from "@preact/signals";
import { Settings2, SquareFunction } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { MOST_SMOOTHING } from "../../state/chart-arrangement.ts";
import { isLinked, showsHeatMap, xChoice } from "../../state/scalars-link.ts";
import { setter } from "../../state/setter.ts";
import { purge } from "../../state/settings.ts";
import { Dropdown, Toggle } from "../../widgets/controls.tsx";
import { ExportMenu } from "../../widgets/export-menu.tsx";
import { Popover } from "../../widgets/popover.tsx";
import { scalarTags } from "./charts.ts";
import { FormulaEditor } from "./formula-editor.tsx";
import { GroupControls } from "./group-controls.tsx";
import * as settings from "./settings.ts";

type Option = readonly [string, string];

/** `current` is always among them, since a link may name what is not here. */
export function xAxisOptions(current: string | undefined): Option[] {
  const options: Option[] = [
    ["step", "By step"],
    ["relative", "By time since start"],
    ["wall", "By wall time"],
    ...scalarTags.value.map(({ tag }): Option => [settings.TAG_AXIS + tag, `By ${tag}`]),
  ];
  const isListed = !current || options.some(([value]) => value === current);
  return isListed ? options : [...options, [current, current]];
}

function XAxisChoice() {
  return (
    <Dropdown
      label="X axis"
      value={xChoice.value}
      options={xAxisOptions(xChoice.value)}
      onChange={settings.setXChoice}
    />
  );
}

function Smoothing() {
  const { smoothing } = settings;
  const onInput = ({ currentTarget: { valueAsNumber } }: { currentTarget: HTMLInputElement }) => {
    if (!Number.isNaN(valueAsNumber))
      smoothing.value = Math.min(Math.max(valueAsNumber, 0), MOST_SMOOTHING);
  };
  return (
    <span class="smoothing">
      <label>
        Smooth
        <input
          type="range"
          aria-label="Smoothing"
          min={0}
          max={0.99}
          step={0.01}
          value={smoothing.value}
          onInput={onInput}
        />
      </label>
      <input
        type="number"
        class="text-box"
        aria-label="Smoothing weight"
        min={0}
        max={MOST_SMOOTHING}
        step="any"
        value={smoothing.value}
        onChange={onInput}
      />
    </span>
  );
}

type CheckProps = { state: Signal<boolean>; isInverted?: boolean; children: ComponentChildren };

function Check({ state, isInverted = false, children }: CheckProps) {
  return (
    <label>
      <input
        type="checkbox"
        checked={state.value !== isInverted}
        onChange={() => setter(state)(!state.value)}
      />
      {children}
    </label>
  );
}

/** Fewer tags than this are better seen as charts. */
const LEAST_FOR_HEAT_MAP = 12;

export function HeatMapToggle() {
  if (scalarTags.value.length < LEAST_FOR_HEAT_MAP && !showsHeatMap.value) return null;
  return (
    <Toggle state={showsHeatMap} title="Many tags of one run at once, a row for each">
      Heat map
    </Toggle>
  );
}

export function ScalarControls() {
  return (
    <>
      <XAxisChoice />
      <Smoothing />
      <Toggle state={settings.isLog} title="A logarithmic y axis">
        Log
      </Toggle>
      <Toggle
        state={settings.clipsOutliers}
        title="Fit the y axis to the typical values, and mark the others at its edge"
      >
        Clip outliers
      </Toggle>
      <HeatMapToggle />
      <GroupControls />
      <Popover
        label="Chart a formula of the metrics"
        hasWords
        face={
          <>
            <SquareFunction size={14} />
            Derive
          </>
        }
      >
        <FormulaEditor />
      </Popover>
      <span class="spacer" />
      <ExportMenu />
      <Popover label="Chart options" class="icon-button" face={<Settings2 size={15} />}>
        <Check state={isLinked}>Link zoom and cursor across charts of one x unit</Check>
        <Check state={settings.drawsPairs}>Draw training and validation together</Check>
        <Check state={settings.showsSuperseded}>Draw what a restart superseded, faintly</Check>
        <Check state={purge} isInverted>
          Count superseded points, here and in every tab
        </Check>
        <p class="muted">
          Drag to zoom, and double-click to zoom out. <b class="is-nan">✕</b> marks NaN and{" "}
          <b class="is-inf">▲▼</b> ±Inf. A triangle in a run's colour is a point off the axis, and a
          dashed rule a restart.
        </p>
      </Popover>
    </>
  );
}
