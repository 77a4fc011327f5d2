// The fields and their values are those that TensorBoard 2.19 prints for the same events.
import { join } from "node:path";
import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { EVENT_FILE, event, field, makeFolder, record, tensor } from "../support/records.mjs";

const session = (step, status) => record(field.int(2, step), field.bytes(7, field.int(1, status)));
const logs = () =>
  makeFolder({
    [`run/${EVENT_FILE}`]: [
      event.version(),
      event.start(0),
      record(field.int(2, 4), field.bytes(4, field.bytes(1, field.bytes(1, "x")))),
      [3, 5, 9].map((step) => [event.scalar("loss", step, 1), event.scalar("acc", step, 1)]),
      session(9, 3),
    ],
    [`run/${EVENT_FILE}.2`]: [
      event.start(5),
      event.scalar("loss", 5, 1),
      event.scalar("loss", 2, 1),
      event.value("t\u001b", 2n ** 53n + 1n, [field.bytes(8, ...tensor("string", [], ["a"]))]),
    ],
  });

const figures = (first, last, max, min, count, back) => `   first_step           ${first}
   last_step            ${last}
   max_step             ${max}
   min_step             ${min}
   num_steps            ${count}
   outoforder_steps     [${back}]`;
const single = (step) => figures(step, step, step, step, 1, "");
const RULE = "=".repeat(70);

test("--inspect lists tags by kind, and their steps before any purging", async () => {
  const folder = logs();
  expect(await tensorloupe("--inspect", "--logdir", folder)).toMatchObject({
    status: 0,
    stderr: "",
    stdout: `Tags in ${folder}/run:
audio -
histograms -
images -
scalars
   acc
   loss
tensor
   t\\u001b

Steps in ${folder}/run:
audio -
graph
${single(4)}
histograms -
images -
scalars
${figures(3, 2, 9, 2, 4, "(9, 5), (5, 2)")}
sessionlog:checkpoint
${single(9)}
sessionlog:start
   outoforder_steps     []
   steps                [0, 5]
sessionlog:stop -
tensor
${single("9007199254740993")}
${RULE}
`,
  });
});

test("--tag and --event_file narrow it down", async () => {
  const folder = logs();
  const file = join(folder, "run", EVENT_FILE);
  expect((await tensorloupe("--inspect", "--event_file", file, "--tag=loss")).stdout).toBe(
    `Steps of loss in ${file}:\nscalars\n${figures(3, 9, 9, 3, 3, "")}\n${RULE}\n`,
  );
  expect(await tensorloupe("--inspect", "--event_file", folder)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("is a folder"),
  });
});

test("it reads across blocks and past damage, and lists only so many steps back", async () => {
  const wide = event.value("wide", 0, [field.bytes(8, ...tensor("string", [], ["x".repeat(5e6)]))]);
  const sawtooth = Array.from({ length: 2006 }, (_, i) => event.scalar("loss", i % 2, 1));
  const folder = makeFolder({ [EVENT_FILE]: [wide, Buffer.from("damage"), sawtooth] });
  const { stdout, stderr } = await tensorloupe(folder, "--inspect");
  expect(stdout).toContain("tensor\n   wide\n");
  expect(stdout).toContain("(1, 0)] and 2 more\n");
  expect(stderr.trim().split("\n")).toEqual([expect.stringContaining(EVENT_FILE)]);
});
