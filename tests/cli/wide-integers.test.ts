// Integers beyond 2^53, which a double would round.
import { join } from "node:path";
import { expect, test } from "vitest";
import { runJob } from "../../web/engine/job.ts";
import { bundle, checksum } from "../support/bundles.mjs";
import { openFolder, tensorloupe } from "../support/engine.mjs";
import { event, field, makeFolder, makeRuns, metadata, raw } from "../support/records.mjs";

function stored(dtype, values) {
  const bytes = raw(values);
  return { dtype, shape: [values.length], bytes, crc: checksum(bytes) };
}

const makeCheckpoint = () =>
  join(
    makeFolder(
      bundle({
        near: stored(9, BigInt64Array.of(2n ** 62n + 3n, 2n ** 62n + 1n)),
        signed: stored(9, BigInt64Array.of(-(2n ** 63n), 5n, 2n ** 63n - 1n)),
        unsigned: stored(23, BigUint64Array.of(2n ** 64n - 1n, 7n)),
      }),
    ),
    "ckpt",
  );

test("verify gives the exact ends of 64-bit tensors", async () => {
  const call = ["checkpoint", "verify", makeCheckpoint(), "--all"];
  const [{ tensors }] = (await tensorloupe(...call, "--json")).json().checkpoints;
  expect(tensors.map(({ min, max }) => [min, max])).toEqual([
    ["4611686018427387905", "4611686018427387907"],
    ["-9223372036854775808", "9223372036854775807"],
    [7, "18446744073709551615"],
  ]);
  expect((await tensorloupe(...call)).stdout).toMatch(/unsigned .* 7 +18446744073709551615 /);
});

test("statistics tell neighbours apart", async () => {
  const [unit] = (await openFolder(makeCheckpoint())).checkpoints;
  const statistics = await runJob(unit, "tensor.statistics", { checkpoint_key: "near" });
  expect(statistics).toMatchObject({
    digits: { min: "4611686018427387905", max: "4611686018427387907" },
    deviation: 1,
  });
  expect([statistics.histogram[0], statistics.histogram.at(-1)]).toEqual([1, 1]);
});

test("inspect gives the exact ends of a series", async () => {
  const points = [2n ** 60n + 1n, 2n ** 60n + 3n, 4n, 2n ** 60n + 2n].map((value, step) =>
    event.value("n", step, [
      metadata("scalars"),
      field.bytes(8, field.int(1, 9), field.int(10, value)),
    ]),
  );
  const { runs } = (await tensorloupe("inspect", makeRuns({ a: points }), "--json")).json();
  expect(runs[0].tags.n).toMatchObject({ min: 4, max: "1152921504606846979" });
});

test("a table keeps every digit, up to the ends of both types", async () => {
  const points = [
    [9, 10, -(2n ** 63n)],
    [9, 10, -(2n ** 63n) + 512n],
    [9, 10, 2n ** 63n - 1n],
    [23, 17, 2n ** 63n + 1024n],
    [23, 17, 2n ** 64n - 1n],
  ] as const;
  const events = points.map(([dtype, values, value], step) =>
    event.value("n", step, [
      metadata("scalars"),
      field.bytes(8, field.int(1, dtype), field.int(values, value)),
    ]),
  );
  const { stdout } = await tensorloupe("export", makeRuns({ a: events }), "--format", "csv");
  const written = stdout
    .trim()
    .split("\n")
    .slice(1)
    .map((row) => row.split(",")[4]);
  expect(written).toEqual(points.map((point) => String(point[2])));
});
