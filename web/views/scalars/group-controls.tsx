import { batch } from "@preact/signals";
import type { BandCentre, BandWidth } from "#api";
import { counted } from "../../engine/format.ts";
import { compareNames } from "../../engine/joining/natural-order.ts";
import { hparamsByRun } from "../../state/hparams.ts";
import { patternOf } from "../../state/patterns.ts";
import { settingsByRun } from "../../state/seeds.ts";
import { setter } from "../../state/setter.ts";
import { trainings } from "../../state/units.ts";
import { Dropdown } from "../../widgets/controls.tsx";
import { Popover } from "../../widgets/popover.tsx";
import { bandNameOf, centreFor } from "./group-line.ts";
import { runGroups } from "./run-groups.ts";
import * as settings from "./settings.ts";

type Option = readonly [string, string];

const WIDTHS = ["range", "spread", "error", "confidence"] as const;

/** A median has no standard error, so the band gives way to the line, and the line to the band. */
function chooseCentre(centre: BandCentre): void {
  batch(() => {
    settings.bandCentre.value = centre;
    if (centreFor(centre, settings.bandWidth.value) !== centre) settings.bandWidth.value = "spread";
  });
}

function chooseWidth(width: BandWidth): void {
  batch(() => {
    settings.bandWidth.value = width;
    settings.bandCentre.value = centreFor(settings.bandCentre.value, width);
  });
}

function Grouping() {
  const { groupBy, groupPattern, bandCentre, bandWidth, stopsAtShortest, BY_HPARAM } = settings;
  const hparams = [
    ...new Set([...hparamsByRun.value.values()].flatMap((own) => [...own.keys()])),
  ].sort(compareNames);
  const options: Option[] = [
    ["", "Do not group"],
    ...(settingsByRun.value.size > 0 ? [["setting", "By all but the seed"] as const] : []),
    ["pattern", "By a pattern"],
    ...hparams.map((name): Option => [BY_HPARAM + name, `By ${name}`]),
  ];
  // A link may name what is not here.
  if (!options.some(([value]) => value === groupBy.value))
    options.push([groupBy.value, groupBy.value]);
  const groups = runGroups.value;
  const centre = centreFor(bandCentre.value, bandWidth.value);
  return (
    <>
      <Dropdown
        label="Group runs"
        value={groupBy.value}
        options={options}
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
            value={centre}
            options={
              [
                ["mean", "Line: mean"],
                ["median", "Line: median"],
              ] as const
            }
            onChange={chooseCentre}
          />
          <Dropdown
            label="Band"
            value={bandWidth.value}
            options={WIDTHS.map((width) => [width, `Band: ${bandNameOf(centre, width)}`] as const)}
            onChange={chooseWidth}
          />
          <label>
            <input
              type="checkbox"
              checked={stopsAtShortest.value}
              onChange={() => setter(stopsAtShortest)(!stopsAtShortest.value)}
            />
            Stop at the shortest seed
          </label>
          <p class="muted">{`${counted(trainings.value.length, "run")} in ${counted(new Set(groups.values()).size, "group")}`}</p>
        </>
      )}
    </>
  );
}

export function GroupControls() {
  return (
    <Popover label="Group" class={`button ${runGroups.value ? "is-on" : ""}`} face="Group">
      <div class="grouping">
        <Grouping />
      </div>
    </Popover>
  );
}
