import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { event, field, makeRuns, metadata, tensor } from "../support/records.mjs";

const ramp = (tag, first, last) => event.scalars(tag, first, last, (step) => step);
const note = (step) =>
  event.value("note", step, [metadata("text"), field.bytes(8, ...tensor("string", [], ["hi"]))]);

async function stepsOf(folder, samples, ...flags) {
  const { tags } = (await tensorloupe("export", folder, "--samples_per_plugin", samples, ...flags))
    .json()
    .runs.at(0);
  return Object.fromEntries(
    Object.entries(tags).map(([tag, { events }]) => [tag, events.map(({ step }) => step)]),
  );
}

test("a sample is uniform and repeatable, keeps the last point, and is the same in CSV", async () => {
  const notes = [0, 1, 2].map(note);
  const folder = makeRuns({
    run: [ramp("a", 0, 9999), ramp("b", 0, 9999), ramp("c", 0, 4), notes],
  });
  const { a, b, c, note: texts } = await stepsOf(folder, "scalars=1000,text=0");
  expect([a.length, a.at(-1), c.length, texts.length]).toEqual([1000, 9999, 5, 3]);
  expect(b).toEqual(a);
  expect(a).toEqual([...new Set(a)].sort((x, y) => x - y));
  // 100 are expected in each class, with a standard deviation of 9.
  for (const classOf of [(step) => Math.floor(step / 1000), (step) => step % 10]) {
    const counts = Array.from({ length: 10 }, (_, i) => a.filter((s) => classOf(s) === i).length);
    expect(counts.filter((count) => count < 70 || count > 130)).toEqual([]);
  }
  const csv = await tensorloupe(
    "export",
    folder,
    "--format=csv",
    "--samples_per_plugin=scalars=1000",
  );
  const rows = csv.stdout.split("\n").map((line) => line.split(","));
  expect(rows.filter((row) => row[1] === "a").map((row) => Number(row[2]))).toEqual(a);
  expect(await stepsOf(folder, "text=1,scalars=1")).toEqual({
    a: [9999],
    b: [9999],
    c: [4],
    note: [2],
  });
});

test("it is drawn from the points that purging leaves", async () => {
  const folder = makeRuns({ run: [event.start(0), ramp("a", 0, 99), event.start(10)] });
  const { a } = await stepsOf(folder, "scalars=5");
  expect([a.length, a.at(-1)]).toEqual([5, 9]);
  const unpurged = await stepsOf(folder, "scalars=5", "--purge_orphaned_data=false");
  expect([unpurged.a.length, unpurged.a.at(-1)]).toEqual([5, 99]);
});
