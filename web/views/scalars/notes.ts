// What a chart must say so as not to mislead. Its card and its saved figure say the same.
import { counted } from "../../engine/format.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import type { drawing, Entry } from "./entries.ts";

/** As kMostSupersededStrokes in the engine. */
const MOST_GHOSTS = 64;
const LONGEST_NAMES = 40;
const LIST = new Intl.ListFormat("en-GB");

export type Note = {
  text: string;
  /** What it is about. */
  sources: RunSeries[];
  /** What the card offers beside it. */
  offers: ("show" | "attempts" | "writers" | "steps")[];
};

type Settings = Pick<typeof drawing.value, "axis" | "purge" | "showsSuperseded" | "centre">;

const sourcesOf = (entries: Entry[]) => [...new Set(entries.flatMap(({ sources }) => sources))];
const trainingsOf = (sources: RunSeries[]) => [...new Set(sources.map(({ run }) => run.training))];
const isGroup = ({ sources }: Entry) => sources.length > 1;

export function notesOf(entries: Entry[], { axis, purge, ...settings }: Settings): Note[] {
  const notes: Note[] = [];
  const isOnClock = axis.axis === "relative" || axis.axis === "wall";
  const isOneTraining = trainingsOf(sourcesOf(entries)).length === 1;

  /** " of a, b" or " of 3 runs", and nothing if the chart has no other. */
  function ofRuns(sources: RunSeries[]): string {
    const some = trainingsOf(sources);
    const names = LIST.format(some.map(({ name }) => name));
    if (isOneTraining) return "";
    return ` of ${names.length > LONGEST_NAMES ? counted(some.length, "run") : names}`;
  }

  function noteSuperseded(some: Entry[], fate: string, offers: Note["offers"] = []): void {
    const sources = sourcesOf(some).filter(({ superseded }) => superseded > 0);
    const count = sources.reduce((sum, { superseded }) => sum + superseded, 0);
    if (count === 0) return;
    const subject = `${counted(count, "superseded point")}${ofRuns(sources)}`;
    const text = `${subject} ${count === 1 ? "is" : "are"} ${fate}.`;
    notes.push({ text, sources, offers: [...offers, "attempts"] });
  }

  const isOfText = ({ run: { part, training } }: RunSeries) =>
    part.logs.some((position) => training.source.summary.logs[position]?.is_text);
  const timeless = entries.filter(
    ({ withoutX, sources }) => isOnClock && withoutX > 0 && sources.some(isOfText),
  );
  if (timeless.length > 0) {
    const sources = sourcesOf(timeless).filter(isOfText);
    const count = timeless.reduce((sum, { withoutX }) => sum + withoutX, 0);
    const subject = `${counted(count, "point")}${ofRuns(sources)} ${count === 1 ? "is" : "are"}`;
    const text = `Text logs have no wall times, so ${subject} not drawn.`;
    notes.push({ text, sources, offers: ["steps"] });
  }

  const lone = entries.filter((entry) => !isGroup(entry) && !timeless.includes(entry));
  const groups = entries.filter(isGroup);
  if (!purge) {
    noteSuperseded([...lone, ...groups], "counted like any other");
  } else {
    const isCut = lone.some(({ line }) => (line.ghosts?.length ?? 0) >= MOST_GHOSTS);
    const extent = isCut ? ` (the latest ${MOST_GHOSTS} stretches)` : "";
    if (isOnClock) noteSuperseded(lone, "part of the line, but not counted");
    else if (!settings.showsSuperseded) noteSuperseded(lone, "hidden", ["show"]);
    else noteSuperseded(lone, `drawn faintly${extent}, and not counted`);
    noteSuperseded(groups, `left out of the ${settings.centre}`);
  }

  for (const [some, fate] of [
    [lone, "each has a line"],
    [groups, "their points are averaged"],
  ] as const) {
    const sources = sourcesOf(some.filter(({ hasWriters }) => hasWriters));
    if (sources.length === 0) continue;
    const text = `Several writers${some === lone ? ofRuns(sources) : " of a run"} logged this tag, and ${fate}.`;
    notes.push({ text, sources, offers: ["writers"] });
  }

  for (const [order, reason] of [
    ["steps_go_back", "go back, as when a counter starts again"],
    ["one_step", "are all the same, as when none is given"],
  ] as const) {
    const some = entries.filter((entry) => entry.order === order);
    if (some.length === 0) continue;
    const sources = sourcesOf(some);
    const effect = some.length === entries.length ? "x counts points" : "there x counts points";
    const text = `The steps${ofRuns(sources)} ${reason}. So ${effect} in order of writing.`;
    notes.push({ text, sources, offers: [] });
  }
  return notes;
}

/** What the x axis stands for, given that a line in order of writing is not drawn by step. */
export function xNamesOf(entries: Entry[], { axis }: Settings) {
  const drawn = entries.filter(({ line }) => line.x.length > 0);
  const unordered = drawn.filter(({ order }) => order !== "steps").length;
  if (unordered === 0) return { xName: axis.name };
  return unordered === drawn.length
    ? { xName: "order of writing", xNoun: "position" }
    : { xName: "step, or order of writing", xNoun: "step or position" };
}
