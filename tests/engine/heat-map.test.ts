import { expect, test } from "vitest";
import { openFolder } from "../support/engine.mjs";
import { event, makeRuns } from "../support/records.mjs";

/** `tags` has each tag's values by step. */
async function mapOf(tags, view) {
  const records = Object.entries(tags).flatMap(([tag, values]) =>
    Object.entries(values).map(([step, value]) => event.scalar(tag, Number(step), value)),
  );
  const [{ unit }] = (await openFolder(makeRuns({ run: records }))).trainings;
  const series = (await unit.ask("run.summary", {})).tags.map((tag) => tag.series);
  const map = await unit.ask("run.heat_map", {
    series,
    view: { most_rows: 9, most_columns: 9, ...view },
  });
  const plain = ([key, value]) => [key, value instanceof Float64Array ? [...value] : value];
  return Object.fromEntries(Object.entries(map).map(plain));
}

test("growth is against each tag's own start, and is full at sixteen times", async () => {
  const map = await mapOf({ small: [1, 1, 1, 4, 64], large: [-512, -512, -512, -128, 0] });
  expect(map).toMatchObject({ rows: 2, columns: 5, steps: { from: 0, to: 4 }, starts: [1, 512] });
  expect(map.heats).toEqual([0, 0, 0, 0.5, 1, 0, 0, 0, -0.5, -1]);
});

test("a shared cell shows the first NaN, or else the point that grew most", async () => {
  const tags = {
    a: [100, 100, 100, 200, 1e9, 100, 100, 100],
    b: [1, 3, 1, 1, 1, Number.NaN, Infinity, 1],
  };
  expect(await mapOf(tags, { most_rows: 1, most_columns: 2 })).toMatchObject({
    members: [1, 1],
    point_steps: [1, 5],
    values: [3, Number.NaN],
  });
  const byValue = await mapOf(tags, { most_rows: 1, most_columns: 2, scale: "value" });
  expect(byValue.values).toEqual([200, Number.NaN]);
});

test("a sparse tag holds each value until the next, and has none outside its steps", async () => {
  const map = await mapOf(
    { dense: [1, 2, 3, 4, 5, 6], sparse: { 1: 7, 4: 9 } },
    { scale: "value" },
  );
  expect(map.members.slice(6)).toEqual([-1, 1, 1, 1, 1, -1]);
  expect(map.point_steps.slice(7, 11)).toEqual([1, 1, 1, 4]);
  expect(map.range).toEqual({ from: 1, to: 9 });
  expect(map.heats.slice(7, 11)).toEqual([0.75, 0.75, 0.75, 1]);
});

test("a log scale has no place for zero or less, and zeros alone have not grown", async () => {
  const { heats } = await mapOf({ a: [1, 4, 16, 0, -1] }, { scale: "log" });
  expect(heats).toEqual([0, 0.5, 1, Number.NaN, Number.NaN]);
  expect((await mapOf({ a: [0, 0] })).heats).toEqual([0, 0]);
});
