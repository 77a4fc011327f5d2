// All that is open, as explain() takes it.
import { computed } from "@preact/signals";
import { conditionOf } from "../../engine/joining/checkpoint-series.ts";
import {
  type JudgedTraining,
  type Member,
  type Surroundings,
  verdictOn,
} from "../../engine/joining/explanation.ts";
import { allSeries, healthOf } from "../../state/checkpoint-scans.ts";
import { judged } from "../../state/findings.ts";
import { configOfTraining } from "../../state/hparams.ts";
import { dumps, type OpenCheckpoint, type OpenDump } from "../../state/units.ts";

export type Saved = Member & { summary: OpenCheckpoint["summary"]; open: OpenCheckpoint };

const verdicts = new WeakMap<OpenDump["summary"], Promise<string>>();

/** It is asked again only when the dump has grown. */
function verdictOnOpen(dump: Member): Promise<string> {
  const summary = dumps.peek().find(({ unit }) => unit === dump.unit)?.summary;
  const verdict = (summary && verdicts.get(summary)) ?? verdictOn(dump);
  if (summary) verdicts.set(summary, verdict);
  return verdict;
}

const conditionOfSaved = ({ open }: Saved) => conditionOf(healthOf(open));

const memberOf = ({ origin, name, unit }: OpenCheckpoint | OpenDump): Member => ({
  origin,
  name,
  unit,
  path: unit.plan.name,
});

const series = computed(() =>
  allSeries.value.map((members) =>
    members.map((open): Saved => ({ ...memberOf(open), summary: open.summary, open })),
  ),
);

/** Changes when a scan ends, and not as it goes. */
const healths = computed(() => series.value.flat().map(conditionOfSaved).join());

export const surroundings = computed((): Surroundings<Saved> => {
  void healths.value;
  const trainings = judged.value.map(({ name, open, found }): JudgedTraining => {
    const { origin, unit, summary, paths } = open;
    const config = configOfTraining(open)?.settings ?? new Map();
    return { origin, path: summary.name, name, unit, summary, config, found, paths };
  });
  return {
    trainings,
    series: series.value,
    dumps: dumps.value.map(memberOf),
    healthOf: conditionOfSaved,
    verdictOn: verdictOnOpen,
  };
});
