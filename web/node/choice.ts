// The options --run and --tag. Each is a whole name, in which * stands for any text.
import type { Log } from "../engine/joining/logs.ts";
import { type Call, UsageError } from "./command.ts";
import type { LoadedTraining } from "./load.ts";
import { warn } from "./terminal.ts";

const MOST_NAMES_LISTED = 20;

/** An empty list chooses all. */
export type Choice = { runs: string[]; tags: string[] };
/** `series` is null if all are chosen. */
export type ChosenLog = Log & { series: number[] | null };

export const choiceOf = (call: Call): Choice => ({
  runs: call.list("run"),
  tags: call.list("tag"),
});

function wildcard(pattern: string): RegExp {
  const parts = pattern.split(/\*+/).map((part) => part.replace(/[^\w\s]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`, "s");
}

/**
 * The items that a pattern matches by one of their names, of which the first is the usual one. Warns
 * of a pattern that matches none, and throws if all do.
 */
function choose<Item>(
  noun: string,
  patterns: string[],
  items: Item[],
  namesOf: (item: Item) => string[],
): Item[] {
  if (patterns.length === 0) return items;
  const chosen = new Set<Item>();
  const idle = patterns.filter((pattern) => {
    const form = wildcard(pattern);
    const matches = items.filter((item) => namesOf(item).some((name) => form.test(name)));
    for (const item of matches) chosen.add(item);
    return matches.length === 0;
  });
  if (idle.length === 0) return items.filter((item) => chosen.has(item));

  const names = [...new Set(items.map((item) => `'${namesOf(item)[0]}'`))];
  const more = names.length - MOST_NAMES_LISTED;
  const listed =
    names.slice(0, MOST_NAMES_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
  const message = `No ${noun} is named '${idle.join("' or '")}'. There are: ${listed || "none"}.`;
  if (chosen.size === 0) throw new UsageError(message);
  warn(message);
  return items.filter((item) => chosen.has(item));
}

export const chooseTrainings = (trainings: LoadedTraining[], runs: string[]): LoadedTraining[] =>
  choose("training", runs, trainings, ({ summary }) => [summary.name]);

/** The name of a training chooses all its logs. A log without a chosen tag is left out. */
export async function chooseLogs(
  all: Log[],
  { runs, tags }: Choice,
  onlyScalars: boolean,
): Promise<ChosenLog[]> {
  const logs = choose("run", runs, all, (log) => [
    log.name_in_tables,
    log.name,
    log.unit.plan.name,
  ]);
  if (tags.length === 0) return logs.map((log) => ({ ...log, series: null }));

  const candidates: { tag: string; id: number; series: number[] }[] = [];
  const chosen = logs.map((log) => ({ ...log, series: [] as number[] }));
  for (const { unit, series } of chosen) {
    for (const { tag, series: id, is_scalar } of (await unit.ask("run.summary", {})).tags) {
      if (is_scalar || !onlyScalars) candidates.push({ tag, id, series });
    }
  }
  const noun = onlyScalars ? "scalar" : "tag";
  for (const { id, series } of choose(noun, tags, candidates, ({ tag }) => [tag])) series.push(id);
  return chosen.filter(({ series }) => series.length > 0);
}
