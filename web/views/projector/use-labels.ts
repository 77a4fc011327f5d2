import { useEffect, useMemo } from "preact/hooks";
import type { LabelMatches, PointColours, Problem } from "#api";
import { makeProblem, ProblemError } from "../../engine/problem.ts";
import { refreshNoticesAbout } from "../../state/late-notices.ts";
import { useQuery } from "../../widgets/use-query.ts";
import type { Choice } from "./choices.ts";
import { colourColumn, NO_COLUMN, nameColumn, search } from "./settings.ts";
import { Sprites } from "./sprites.ts";

export type Labels = {
  columns: string[];
  /** Names of columns. */
  nameBy: string;
  colourBy: string;
  colours: PointColours | null;
  /** Null while nothing is searched for. */
  matches: LabelMatches | null;
  sprites: Sprites | null;
  problems: Problem[];
  /** Keeps its identity while it would give the same answers. */
  namesOf(points: number[]): Promise<Map<number, string>>;
  cellsOf(point: number): Promise<string[]>;
};

/** "#12" finds a point by its number, as does "12" where there are no labels. */
function matchByNumber(text: string, points: number): LabelMatches {
  const point = /^#?\d+$/.test(text) ? Number(text.replace("#", "")) : points;
  const best = point < points ? [point] : [];
  return { count: best.length, best, mask: new Uint8Array(points).fill(1, point, point + 1) };
}

async function spritesOf(config: Choice["config"], points: number): Promise<Sprites | null> {
  const sheet = config?.embedding.sprite;
  if (!sheet) return null;
  const fail = (message: string) =>
    new ProblemError(makeProblem("bad_sprite", sheet.path, message));
  const file = await config.projector.files.read(sheet.path);
  const picture = await createImageBitmap(file).catch(() => {
    throw fail("is not a picture that this browser can show.");
  });
  const sprites = new Sprites(picture, sheet);
  if (sprites.count >= points) return sprites;
  throw fail(`has room for ${sprites.count} of ${points} pictures. Check single_image_dim.`);
}

/** What the config's files say of each of `points`. Trouble with one leaves the rest usable. */
export function useLabels(config: Choice["config"], points: number): Labels {
  const path = config?.embedding.labels;
  const unit = path ? config.projector.unit : undefined;
  const source = { path: path ?? "", points };
  const inputs = [config?.projector.revision, path, points];
  const overview = useQuery(() => unit?.ask("projector.labels", source), inputs);
  const { columns = [], name_by = 0, colour_by = null, problem } = overview.value ?? {};
  useEffect(() => {
    if (problem) refreshNoticesAbout(problem.path);
  }, [problem?.message]);
  const named = (name: string) => (columns.includes(name) ? columns.indexOf(name) : null);
  const nameBy = named(nameColumn.value) ?? name_by;
  const colourBy =
    named(colourColumn.value) ?? (colourColumn.value === NO_COLUMN ? null : colour_by);
  const labelled = columns.length > 0 ? unit : undefined;

  const colours = useQuery(async () => {
    if (!labelled || colourBy === null) return null;
    return labelled.ask("projector.colours", { source, column: colourBy });
  }, [...inputs, labelled, colourBy]);
  const text = search.value.trim();
  const matches = useQuery(async () => {
    if (!text) return null;
    const found = await labelled?.ask("projector.search", { source, column: nameBy, text });
    return found && (found.count > 0 || !text.startsWith("#"))
      ? found
      : matchByNumber(text, points);
  }, [...inputs, labelled, nameBy, text]);
  const sprites = useQuery(
    () => spritesOf(config, points),
    [config?.embedding.sprite?.path, points],
  );

  const lookUp = useMemo(
    () => ({
      async namesOf(wanted: number[]) {
        const rows = await labelled?.ask("projector.rows", {
          source,
          points: wanted,
          column: nameBy,
        });
        return new Map(wanted.map((point, i) => [point, rows?.[i]?.[0]?.trim() || `#${point}`]));
      },
      cellsOf: async (point: number) =>
        (await labelled?.ask("projector.rows", { source, points: [point] }))?.[0] ?? [],
    }),
    [...inputs, labelled, nameBy],
  );
  return {
    columns,
    nameBy: columns[nameBy] ?? "",
    colourBy: columns[colourBy ?? -1] ?? NO_COLUMN,
    colours: colours.value ?? null,
    matches: matches.value ?? null,
    sprites: sprites.value ?? null,
    problems: [problem, overview.problem, colours.problem, matches.problem, sprites.problem].filter(
      (found) => !!found,
    ),
    ...lookUp,
  };
}
