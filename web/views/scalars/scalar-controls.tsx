import type { Signal } from "@preact/signals";
import { Settings2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { counted } from "../../engine/format.ts";
import { compareNames } from "../../engine/joining/natural-order.ts";
import { hparamsByRun } from "../../state/hparams.ts";
import { patternOf } from "../../state/patterns.ts";
import { isLinked, xChoice } from "../../state/scalars-link.ts";
import { settingsByRun } from "../../state/seeds.ts";
import { setter } from "../../state/setter.ts";
import { purge } from "../../state/settings.ts";
import { trainings } from "../../state/units.ts";
import { Dropdown, Toggle } from "../../widgets/controls.tsx";
import { ExportMenu } from "../../widgets/export-menu.tsx";
import { Popover } from "../../widgets/popover.tsx";
import { scalarTags } from "./charts.ts";
import { runGroups } from "./run-groups.ts";
import * as settings from "./settings.ts";

type Option = readonly [string, string];

/** The options, among which the current one always is, since a link may name what is not here. */
function including(current: string, options: Option[]): Option[] {
  return options.some(([value]) => value === current) ? options : [...options, [current, current]];
}

function XAxisChoice() {
  const options: Option[] = [
    ["step", "By step"],
    ["relative", "By time since start"],
    ["wall", "By wall time"],
    ...scalarTags.value.map(({ tag }): Option => [settings.TAG_AXIS + tag, `By ${tag}`]),
  ];
  const current = xChoice.value;
  return (
    <Dropdown
      label="X axis"
      value={current}
      options={including(current, options)}
      onChange={settings.setXChoice}
    />
  );
}

function Smoothing() {
  const { smoothing, MOST_SMOOTHING } = settings;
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

function Grouping() {
  const { groupBy, groupPattern, bandCentre, bandWidth, BY_HPARAM } = settings;
  const hparams = [
    ...new Set([...hparamsByRun.value.values()].flatMap((own) => [...own.keys()])),
  ].sort(compareNames);
  const options: Option[] = [
    ["", "Do not group"],
    ...(settingsByRun.value.size > 0 ? [["setting", "By all but the seed"] as const] : []),
    ["pattern", "By a pattern"],
    ...hparams.map((name): Option => [BY_HPARAM + name, `By ${name}`]),
  ];
  const groups = runGroups.value;
  const spread = bandCentre.value === "mean" ? "±1 standard deviation" : "Quartiles";
  return (
    <>
      <Dropdown
        label="Group runs"
        value={groupBy.value}
        options={including(groupBy.value, options)}
        onChange={setter(groupBy)}
      />
      {groupBy.value === "pattern" && (
        <>
          <input
            class="text-box mono"
            aria-label="Group pattern"
            placeholder="(.*)_seed"
            spellcheck={false}
            value={groupPattern.value}
            onInput={(event) => setter(groupPattern)(event.currentTarget.value)}
          />
          <p class="muted">
            {patternOf(groupPattern.value)
              ? "Runs are grouped by what the brackets of this regular expression capture."
              : "This is not a regular expression that can be used."}
          </p>
        </>
      )}
      {groups && (
        <>
          <Dropdown
            label="Line"
            value={bandCentre.value}
            options={
              [
                ["mean", "Line: mean"],
                ["median", "Line: median"],
              ] as const
            }
            onChange={setter(bandCentre)}
          />
          <Dropdown
            label="Band"
            value={bandWidth.value}
            options={
              [
                ["range", "Band: least to greatest"],
                ["spread", `Band: ${spread.toLowerCase()}`],
              ] as const
            }
            onChange={setter(bandWidth)}
          />
          <p class="muted">{`${counted(trainings.value.length, "run")} in ${counted(new Set(groups.values()).size, "group")}`}</p>
        </>
      )}
    </>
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
      <Popover label="Group" class={`button ${runGroups.value ? "is-on" : ""}`} face="Group">
        <div class="grouping">
          <Grouping />
        </div>
      </Popover>
      <span class="spacer" />
      <ExportMenu />
      <Popover label="Chart options" class="icon-button" face={<Settings2 size={15} />}>
        <Check state={isLinked}>Link zoom and cursor across charts</Check>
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
