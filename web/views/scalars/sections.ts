// The order of the tags' charts: what tells how a training went comes first.
import { groupTags, type Tag } from "../../state/tag-groups.ts";
import { type Chart, chartOfPair, chartOfTag } from "./charts.ts";

export type Section = { title: string; charts: Chart[]; isClosed?: boolean };

export const TITLES = {
  own: "Yours",
  results: "Losses and scores",
  other: "Other tags",
  bookkeeping: "Counters and speeds",
  singles: "Single values",
};

/** So many losses and so many scores lead, so that neither kind pushes the other off the screen. */
const LEADING = 3;

/** What a tag's name says is the same in every run. */
const meaningOf = (tag: Tag | undefined) => tag?.sources[0];
const sectionOf = ({ members }: Chart) => meaningOf(members[0]?.tag)?.section;
const meritOf = ({ members }: Chart) =>
  Math.max(...members.map(({ tag }) => meaningOf(tag)?.merit ?? 0));

const isSingle = ({ sources }: Tag) =>
  sources.every(({ points, superseded }) => points <= 1 && superseded === 0);

/** Epochs and batches would mislead on one axis of steps. */
const counterOf = ({ sources }: Tag) =>
  ["positions", "steps"].find((kind) => sources.some(({ counter }) => counter === kind));

export type Pairing = { drawsPairs: boolean; isByStep: boolean };

function shareTraining(a: Tag, b: Tag): boolean {
  const trainings = new Set(a.sources.map(({ run }) => run.training));
  return b.sources.some(({ run }) => trainings.has(run.training));
}

/**
 * In the order of `tags`. In a pair training comes first, and each tag has a counterpart in some
 * run: another program's "train/loss" is not the same quantity.
 */
export function chartsOf(tags: readonly Tag[], { drawsPairs, isByStep }: Pairing): Chart[] {
  if (!drawsPairs) return tags.map(chartOfTag);
  const byPair = new Map<string, Tag[]>();
  for (const tag of tags) {
    const pair = meaningOf(tag)?.pair ?? tag.tag;
    byPair.set(pair, [...(byPair.get(pair) ?? []), tag]);
  }
  return [...byPair].flatMap(([pair, all]) => {
    if (all.length === 1) return all.map(chartOfTag);
    const held = all.filter((tag) => meaningOf(tag)?.is_validation);
    const some = isByStep
      ? all.filter((tag) => counterOf(tag) === (held[0] && counterOf(held[0])))
      : all;
    const isMatched = (tag: Tag) =>
      some.some(
        (other) => held.includes(other) !== held.includes(tag) && shareTraining(tag, other),
      );
    const matched = some.filter(isMatched);
    if (matched.length === 0) return all.map(chartOfTag);
    const training = matched.filter((tag) => !held.includes(tag));
    const validation = matched.filter((tag) => held.includes(tag));
    const apart = all.filter((tag) => !matched.includes(tag));
    return [chartOfPair(pair, [...training, ...validation]), ...apart.map(chartOfTag)];
  });
}

/** `tags` have passed the filter. One alone is drawn whatever it holds. */
export function sectionsOf(tags: readonly Tag[], pairing: Pairing, isAlone = tags.length === 1) {
  const singles = isAlone ? [] : tags.filter(isSingle);
  const charts = chartsOf(isAlone ? tags : tags.filter((tag) => !isSingle(tag)), pairing);
  const among = (section: string) => charts.filter((chart) => sectionOf(chart) === section);
  const [losses = [], scores = []] = ["loss", "score"].map((section) =>
    among(section).sort((a, b) => meritOf(b) - meritOf(a)),
  );
  const leading = [
    ...losses.filter((chart) => meritOf(chart) > 0).slice(0, LEADING),
    ...scores.slice(0, LEADING),
  ];
  const byTag = new Map(among("other").map((chart) => [chart.members[0]?.tag, chart]));
  const others = groupTags([...byTag.keys()].flatMap((tag) => tag ?? []));
  const sections: Section[] = [
    { title: TITLES.results, charts: [...new Set([...leading, ...losses, ...scores])] },
    ...others.map(({ name, tags }) => ({
      title: name || TITLES.other,
      charts: tags.flatMap((tag) => byTag.get(tag) ?? []),
    })),
    { title: TITLES.bookkeeping, charts: among("bookkeeping") },
  ];
  const order = ["loss", "score", "other", "bookkeeping"];
  const placeOf = (tag: Tag) => order.indexOf(meaningOf(tag)?.section ?? "other");
  return {
    sections: sections.filter(({ charts }) => charts.length > 0),
    singles: singles.sort((a, b) => placeOf(a) - placeOf(b)),
  };
}
