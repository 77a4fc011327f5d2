import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";

const EXPECTED = Object.entries(
  JSON.parse(readFileSync("tests/fixtures/dumps/expected.json", "utf8")),
);
const pathOf = (name) => (name === "example" ? "public/example" : `tests/fixtures/dumps/${name}`);
const answers = new Map();
async function why(name) {
  if (!answers.has(name)) answers.set(name, tensorloupe("why", pathOf(name), "--json"));
  return (await answers.get(name)).json().dumps[0];
}

test.each(EXPECTED.filter(([, { limit }]) => !limit))(
  "%s has the culprit that its program has",
  async (name, { culprit }) => {
    expect(await why(name)).toMatchObject({ culprit });
  },
);

test.each([
  ["buffer-dropped", "untraceable", /circular buffer dropped/],
  ["filtered-out", "untraceable", /op_regex.*suspect RealDiv at filtered_out.py:14/],
  ["compiled-function", "untraceable", /not recorded if it is compiled/],
  ["fit-with-xla", "no_health", /says nothing about the values/],
  ["no-health", "no_health", /NO_TENSOR mode records no health/],
  ["shapes", "no_health", /SHAPE mode records no health/],
])(
  "%s blames nothing, and says what is lacking and how to rerun",
  async (name, outcome, caveat) => {
    const answer = await why(name);
    expect(answer).toMatchObject({ culprit: null, outcome, confidence: "unsure" });
    expect(answer.caveats[0]).toMatch(caveat);
    expect(answer.rerun).toMatch(
      /jit_compile=False.*enable_dump_debug_info\(.*"FULL_HEALTH", circular_buffer_size=-1/s,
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

test.each([
  ["layer-gradient", /the gradient of Sqrt at layer_gradient.py:12, in layer loudness$/],
  ["function-under-tape", /the gradient of Sqrt at function_under_tape.py:15$/],
  ["nested-under-tape", /the gradient of Sqrt at nested_under_tape.py:\d+$/],
  ["initial-value", /came in with the value given to variable bias/],
  ["loaded-weights", /loaded into variable gain of layer volume at loaded_weights.py:30$/],
  ["validation-metric", /in the metric relative, during validation$/],
  ["optimizer-epsilon", /in the optimizer adam$/],
  ["pipeline-map", /in the input pipeline$/],
  ["masked-too-late", /was not masked before Sub/],
])("%s has the headline %s", async (name, headline) => {
  expect((await why(name)).headline).toMatch(headline);
});

test.each([
  ["empty-mean", /the mean of no elements/, /^Skip the empty case/],
  ["float16-constant", /-Inf in float16/, /such as -1e4/],
  ["cholesky", /not positive definite/, /jitter/],
  ["optimizer-epsilon", /^0\/0/, /^Give the optimizer a larger epsilon/],
  ["growth", /grew from step to step.* 1, 1e\+10, 1e\+20, 1e\+30$/, /lower the learning rate/],
  ["sudden-overflow", /suddenly.* 4, 9, 4$/, /^Look for extreme values/],
  ["while-body", /probably grew through the loop/, /loop's state/],
  ["gradient", /tf.norm was given a vector of zeros/, /^Write it out/],
  ["mask-then-overflow", /overflow/, /softmax/],
  ["inf-through-variable", /^log of zero$/, /^Keep the argument above zero/],
  ["fit-with-xla", /stopped with an error/, /^Turn jit_compile off/],
])("%s has the reason %s and the remedy %s", async (name, reason, remedy) => {
  const answer = await why(name);
  expect(answer.reason).toMatch(reason);
  expect(answer.remedy).toMatch(remedy);
});

test.each([
  ["layer-gradient", "It reached a variable of layer gain in training step 2."],
  ["pipeline-map", "It reached variable w in training step 2."],
  ["nested-under-tape", "It reached variable w in training step 1."],
  ["eager-optimizer", "It reached variable w in training step 1."],
  ["validation-metric", "It reached a metric only: the loss and the weights stayed finite."],
  ["compiled-function", "It reached a result."],
])("%s says '%s'", async (name, harm) => {
  expect(await why(name)).toMatchObject({ harm, other_causes: [] });
});

test("a gradient's culprit names its forward op, its layer and its step", async () => {
  expect(await why("layer-gradient")).toMatchObject({
    culprit: {
      is_gradient: true,
      gradient_of: { op_type: "Sqrt", line: 12 },
      part: { role: "layer", name: "loudness" },
    },
    phase: "training",
    step: 2,
    confidence: "certain",
  });
});

test("skipped steps and masked labels are harmless", async () => {
  for (const name of ["skipped-steps", "skipped-by-numpy"]) {
    expect(await why(name)).toMatchObject({
      outcome: "harmless",
      harmless: [{ is_skipped: true }],
    });
  }
  expect(await why("masked-labels")).toMatchObject({
    outcome: "harmless",
    harmless: [{ absorbed_by: { op_type: "SelectV2", line: 12 } }],
  });
});

test("a chain folds the ops of one line, and names the variable that it goes through", async () => {
  const { chain, other_causes } = await why("inf-through-variable");
  expect(chain).toMatchObject([
    { op_type: "Log" },
    { op_type: "ReadVariableOp", skipped_before: 2, variable: "variable level" },
    { op_type: "ReadVariableOp", skipped_before: 2, is_first_nan: true },
    { op_type: "Mul", skipped_before: 1 },
  ]);
  expect(other_causes).toEqual([]);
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
