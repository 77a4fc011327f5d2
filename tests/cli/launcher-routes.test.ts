import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startLauncher } from "../support/launcher.mjs";
import { event, field, makeRuns, tensor } from "../support/records.mjs";

const REFERENCE = JSON.parse(readFileSync("tests/fixtures/routes.json", "utf8"));

test.each(Object.keys(REFERENCE))("the answers about %s are TensorBoard's", async (folder) => {
  const { get } = await startLauncher([`tests/fixtures/${folder}`]);
  for (const [path, expected] of Object.entries(REFERENCE[folder])) {
    const { status, headers, text, json } = await get(path);
    const [type] = headers["content-type"].split(";");
    const body = type === "application/json" ? json() : text;
    expect({ status, type, body }, path).toEqual(expected);
  }
});

test("numbers are spelled as Python does, and a description stays text", async () => {
  const values = [1e-5, 1e-4, -0, 1e15, 1.5e16, 1e100, -Infinity];
  const about = field.bytes(
    9,
    field.bytes(1, field.bytes(1, "scalars")),
    field.bytes(3, "a <script>\n\nb"),
  );
  const records = values.map((value) =>
    event.value(
      "a b",
      2n ** 53n + 1n,
      [about, field.bytes(8, ...tensor("float64", [], Float64Array.of(value)))],
      5,
    ),
  );
  const { get } = await startLauncher([makeRuns({ run: records })]);
  const { text } = await get("/data/plugin/scalars/scalars?run=run&tag=a+b&format=csv");
  expect(text.split("\r\n").slice(1, -1)).toEqual(
    ["1e-05", "0.0001", "-0.0", "1000000000000000.0", "1.5e+16", "1e+100", "-inf"].map(
      (value) => `5.0,9007199254740993,${value}`,
    ),
  );
  const { description } = (await get("/data/plugin/scalars/tags")).json().run["a b"];
  expect(description).toBe("<p>a &lt;script&gt;</p>\n<p>b</p>");
});

test("a long series comes whole, or sampled if the flag says so", async () => {
  const logs = makeRuns({ run: event.scalars("loss", 1, 2 ** 16, (step) => step) });
  const path = "/data/plugin/scalars/scalars?run=run&tag=loss";
  const points = (await (await startLauncher([logs])).get(path)).json();
  expect([points.length, points.every(([, step], i) => step === i + 1)]).toEqual([2 ** 16, true]);
  const sampled = await startLauncher([logs, "--samples_per_plugin=scalars=10"]);
  expect((await sampled.get(path)).json()).toHaveLength(10);
});
