// One metric across all layers: which run and which tags the heat map shows.
import { computed } from "@preact/signals";
import { formatCount } from "../../engine/format.ts";
import { addressed, addressedChoice } from "../../state/address.ts";
import { tagFilter } from "../../state/filters.ts";
import { matcherOf } from "../../state/patterns.ts";
import { followName } from "../../state/renames.ts";
import { labelOfRun } from "../../state/run-looks.ts";
import { setter } from "../../state/setter.ts";
import { endingOf, groupsBy, prefixOf, type TagGroup } from "../../state/tag-groups.ts";
import { Dropdown, Segments } from "../../widgets/controls.tsx";
import { DashboardFrame, NoCards } from "../../widgets/dashboard.tsx";
import { scalarTags } from "./charts.ts";
import { HeatPlot } from "./heat-plot.tsx";
import { HeatMapToggle } from "./scalar-controls.tsx";

const ALL = "*";
const MOST_FAMILIES = 40;
const LEAST_IN_FAMILY = 3;

const familyName = addressed("heat_tags", "");
const runName = addressed("heat_run", "");
followName(runName);
const scale = addressedChoice("heat_scale", ["growth", "value", "log"]);

const SCALES = [
  ["growth", "Against its start"],
  ["value", "Value"],
  ["log", "Log"],
] as const;

/** The largest sets of listed tags that end alike or begin alike, and last all of them. */
const families = computed((): TagGroup[] => {
  const matches = matcherOf(tagFilter.value);
  const tags = scalarTags.value.filter(({ tag }) => matches(tag));
  const alike = [...groupsBy(endingOf, tags), ...groupsBy(prefixOf, tags)]
    .filter((group) => group.name !== "" && group.tags.length >= LEAST_IN_FAMILY)
    .sort((a, b) => b.tags.length - a.tags.length);
  return tags.length > 0 ? [...alike.slice(0, MOST_FAMILIES), { name: ALL, tags }] : [];
});

const family = computed(
  () => families.value.find(({ name }) => name === familyName.value) ?? families.value[0],
);
const sources = computed(() => family.value?.tags.flatMap((tag) => tag.sources) ?? []);
const runs = computed(() => [...new Set(sources.value.map(({ run }) => run))]);
const run = computed(() => runs.value.find(({ name }) => name === runName.value) ?? runs.value[0]);
const rows = computed(() => sources.value.filter((source) => source.run === run.value));

export function HeatMapView() {
  const controls = (
    <>
      <HeatMapToggle />
      {family.value && run.value && (
        <>
          <Dropdown
            label="Tags"
            value={family.value.name}
            options={families.value.map(({ name, tags }) => [
              name,
              `${name === ALL ? "All tags" : name} (${formatCount(tags.length)})`,
            ])}
            onChange={setter(familyName)}
          />
          <Dropdown
            label="Run"
            value={run.value.name}
            options={runs.value.map((one) => [one.name, labelOfRun(one)])}
            onChange={setter(runName)}
          />
          <Segments label="Colours" value={scale.value} options={SCALES} onChange={setter(scale)} />
        </>
      )}
    </>
  );
  return (
    <DashboardFrame controls={controls}>
      {run.value ? (
        <HeatPlot run={run.value} rows={rows.value} scale={scale.value} />
      ) : (
        <NoCards what="scalars" hasTags={scalarTags.value.length > 0} />
      )}
    </DashboardFrame>
  );
}
