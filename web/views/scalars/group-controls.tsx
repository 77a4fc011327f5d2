import { counted } from "../../engine/format.ts";
import { compareNames } from "../../engine/joining/natural-order.ts";
import { hparamsByRun } from "../../state/hparams.ts";
import { patternOf } from "../../state/patterns.ts";
import { settingsByRun } from "../../state/seeds.ts";
import { setter } from "../../state/setter.ts";
import { trainings } from "../../state/units.ts";
import { Dropdown } from "../../widgets/controls.tsx";
import { Popover } from "../../widgets/popover.tsx";
import { runGroups } from "./run-groups.ts";
import * as settings from "./settings.ts";

type Option = readonly [string, string];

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
  // A link may name what is not here.
  if (!options.some(([value]) => value === groupBy.value))
    options.push([groupBy.value, groupBy.value]);
  const groups = runGroups.value;
  const spread = bandCentre.value === "mean" ? "±1 standard deviation" : "Quartiles";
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

export function GroupControls() {
  return (
    <Popover label="Group" class={`button ${runGroups.value ? "is-on" : ""}`} face="Group">
      <div class="grouping">
        <Grouping />
      </div>
    </Popover>
  );
}
