import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";

const EXPECTED = Object.entries(
  JSON.parse(readFileSync("tests/fixtures/dumps/expected.json", "utf8")),
);
const pathOf = (name) => (name === "example" ? "public/example" : `tests/fixtures/dumps/${name}`);
const why = async (name) => (await tensorloupe("why", pathOf(name), "--json")).json().dumps[0];

test.each(EXPECTED.filter(([, { limit }]) => !limit))(
  "%s has the culprit that its program has",
  async (name, { culprit }) => {
    expect(await why(name)).toMatchObject({ culprit });
  },
);

test.each([
  ["buffer-dropped", "untraceable", /circular buffer dropped/],
  ["filtered-out", "untraceable", /op_regex.*suspect RealDiv at filtered_out.py:14/],
  ["no-health", "no_health", /NO_TENSOR mode records no health/],
  ["shapes", "no_health", /SHAPE mode records no health/],
])(
  "%s blames nothing, and says what is lacking and how to rerun",
  async (name, outcome, caveat) => {
    const answer = await why(name);
    expect(answer).toMatchObject({ culprit: null, outcome, confidence: "unsure" });
    expect(answer.caveats[0]).toMatch(caveat);
    expect(answer.rerun).toMatch(
      /enable_dump_debug_info\(.*"FULL_HEALTH", circular_buffer_size=-1/s,
    );
  },
);

test.each([
  ["two-masks", "0/0: both inputs hold zeros"],
  ["cond-branch", "log of a negative number"],
  ["float16-overflow", "float16 overflow"],
  ["gradient", "the gradient of a square root at zero"],
  ["fully-masked-row", "a row is masked entirely"],
  ["where-gradient-trap", "the gradient passes through both branches"],
  ["argument-behind-mask", "came in with the data"],
  ["fed-data", "came in with the data"],
  ["healthy", "no recorded tensor holds a NaN"],
])("%s gives the reason '%s'", async (name, reason) => {
  expect((await why(name)).reason).toContain(reason);
});

test("masks are listed as harmless, with the op that absorbed them", async () => {
  const absorptions = async (name) =>
    (await why(name)).harmless.map(
      (item) => `${item.op_type}:${item.line} ${item.absorbed_by.op_type}`,
    );
  expect(await absorptions("two-masks")).toEqual(["Const:17 Softmax", "Log:19 Softmax"]);
  expect(await absorptions("mask-alone")).toEqual(["Const:18 Softmax"]);
  expect(await why("mask-alone")).toMatchObject({ outcome: "harmless", chain: [] });
});

test("the iterations of a session's loop are not counted as calls", async () => {
  expect((await why("tf1-while-mask")).call.number).toBe(2);
});

test("a NaN that came with the data is to be looked at in FULL_TENSOR mode", async () => {
  expect(await why("fed-data")).toMatchObject({
    cause: "data",
    rerun: expect.stringContaining('"FULL_TENSOR"'),
  });
});

test("a chain goes through a variable to the first NaN of a later step", async () => {
  const { chain } = await why("poisoned-variable");
  expect(chain.slice(0, 3)).toMatchObject([
    { op_type: "RealDiv", is_first_nan: false },
    { op_type: "ReadVariableOp", route: "variable", is_first_nan: false },
    { op_type: "Mul", is_first_nan: true },
  ]);
});

test("the text for a terminal has the line in context, the step, the inputs and the remedy", async () => {
  const { stdout } = await tensorloupe("why", "public/example");
  expect(stdout).toMatch(/^The NaN began as -Inf in Log at train.py:52.\nLog of zero.\n/);
  expect(stdout).toMatch(/training step 4/);
  expect(stdout).toMatch(/> {2}52 +log_probabilities = tf.math.log\(probabilities\)/);
  expect(stdout).toMatch(/Softmax +finite, 5 zeros of 128/);
  expect(stdout).toMatch(/Remedy:\n.*log_softmax/);
});
