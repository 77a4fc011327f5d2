// Cuts and flips the bytes of configs, from a seed. They have no checksums, so a value may change,
// but the engine must stay whole, and so must all that the other files say.
import { expect, test } from "vitest";
import { configOf } from "../../web/engine/config.ts";
import { PYTHON_CONFIG, SETTINGS, YAML_CONFIG } from "../support/configs.mjs";
import { cappedPool, readFiles, seeded } from "../support/damage.mjs";
import { EVENT_FILE, event } from "../support/records.mjs";
import { summary } from "../support/summaries.mjs";

const SEED = Number(process.env.SWEEP_SEED ?? 1);
const ROUNDS = Number(process.env.SWEEP_ROUNDS ?? 240);

const pool = cappedPool();
const JSON_CONFIG = JSON.stringify(SETTINGS, null, 1);

async function answerOf(unit) {
  const { tags } = await unit.ask("run.summary", {});
  for (const { series } of tags.filter(({ plugin }) => plugin === "text"))
    await unit.ask("summary.text", { of: { series, point: 0 } });
  await unit.ask("training.secrets", {});
  return configOf(unit);
}

const asFile = (path) => (bytes) => ({ [path]: bytes, [EVENT_FILE]: [event.version()] });
const asSummary = (tag) => (bytes) => ({
  [EVENT_FILE]: [event.version(), summary.text(`${tag}/text_summary`, 0, bytes)],
});

test.each([
  ["YAML", YAML_CONFIG, asFile("config.yaml")],
  ["YAML with Python's objects", PYTHON_CONFIG, asFile("config.yaml")],
  ["JSON", JSON_CONFIG, asFile("params.json")],
  ["a summary of arguments", JSON_CONFIG, asSummary("args")],
  ["a table", "|param|value|\n|-|-|\n|lr|1e-05|\n|password|a|", asSummary("hyperparameters")],
])("%s", async (_, text, filesOf) => {
  const random = seeded(SEED);
  const outcomes = new Set();
  for (let round = 0; round < ROUNDS; round++) {
    let bytes = Buffer.from(text);
    const at = random(bytes.length);
    if (round % 3 === 0) bytes = bytes.subarray(0, at);
    else bytes[at] ^= 1 << random(8);
    const files = { ...filesOf(bytes), "hparams.yaml": "kept: 1" };
    const { answers, problems } = await readFiles(pool, files, answerOf);
    const { values, problems: own } = answers["run ."] ?? {};
    const others = [...problems, ...(own ?? [])].filter(({ code }) => code !== "bad_config");
    expect([values?.get("kept"), others], String(bytes)).toEqual([1, []]);
    outcomes.add(values.size > 1);
  }
  expect(outcomes).toEqual(new Set([true, false]));
});
