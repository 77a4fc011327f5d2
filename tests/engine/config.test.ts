import { appendFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { configOf } from "../../web/engine/config.ts";
import { PYTHON_CONFIG } from "../support/configs.mjs";
import { exportOf } from "../support/damage.mjs";
import { openFolder } from "../support/engine.mjs";
import { curve, hparams } from "../support/hparams.mjs";
import {
  EVENT_FILE,
  event,
  field,
  makeFolder,
  metadata,
  START_TIME,
  tensor,
} from "../support/records.mjs";
import { summary } from "../support/summaries.mjs";
import { eventFile, rows, writer } from "../support/trainings.mjs";

const events = (...records) => [event.version(), curve("loss", 2, 1), records];
const args = (values, step = 0) =>
  summary.text("args/text_summary", step, JSON.stringify(values, null, 2));
const table = (...lines) =>
  summary.text("hyperparameters/text_summary", 0, ["|param|value|", "|-|-|", ...lines].join("\n"));

const open = async (files) => (await openFolder(makeFolder(files))).trainings[0].unit;
const valuesOf = async (unit) => Object.fromEntries((await configOf(unit)).values);
const fromFile = (name, text) => open({ [EVENT_FILE]: events(), [name]: text });
const fromYaml = async (text) => valuesOf(await fromFile("hparams.yaml", text));

/** Has the shape of an access token, and is put together so that no scanner takes it for one. */
const TOKEN = ["hf", "a1B2".repeat(8)].join("_");

describe("sources", () => {
  test("each override those before them", async () => {
    const from = (first, name) =>
      Object.fromEntries([..."abcdefgh"].slice(first).map((key) => [key, name]));
    const json = (first, name) => JSON.stringify(from(first, name));
    const unit = await open({
      "x/.hydra/config.yaml": json(0, "hydra"),
      ".hydra/config.yaml": "further: 1",
      [`x/run/${EVENT_FILE}`]: events(
        table(...Object.keys(from(3)).map((key) => `|${key}|table|`)),
        hparams.start(from(2, "plugin")),
        args(from(1, "args")),
      ),
      "x/run/params.json": json(4, "params"),
      "x/run/config.yaml": json(5, "config"),
      "x/run/args.yaml": json(6, "args.yaml"),
      "x/run/hparams.yaml": json(7, "hparams"),
    });
    const { entries } = await unit.ask("training.config", {});
    expect(entries.map(({ key, text, source }) => [key, text, source])).toEqual([
      ["a", "hydra", "x/.hydra/config.yaml"],
      ["b", "args", "args/text_summary"],
      ["c", "plugin", "_hparams_/session_start_info"],
      ["d", "table", "hyperparameters/text_summary"],
      ["e", "params", "x/run/params.json"],
      ["f", "config", "x/run/config.yaml"],
      ["g", "args.yaml", "x/run/args.yaml"],
      ["h", "hparams", "x/run/hparams.yaml"],
    ]);
  });

  test("of Hugging Face are those beside the latest state", async () => {
    const state = (step) =>
      JSON.stringify({ global_step: step, log_history: [{ loss: 1, step }], max_steps: step * 2 });
    const unit = await open({
      "checkpoint-50/trainer_state.json": state(50),
      "checkpoint-50/config.json": '{"old": 1}',
      "checkpoint-150/trainer_state.json": state(150),
      "checkpoint-150/config.json": '{"rope": {"theta": 1e4}}',
    });
    expect(await valuesOf(unit)).toEqual({ max_steps: 300, "model_config.rope.theta": 10_000 });
  });

  test("alone make no run", async () => {
    const files = { "a/hparams.yaml": "lr: 1", [`b/${EVENT_FILE}`]: events() };
    const { trainings } = await openFolder(makeFolder(files));
    expect(trainings.map(({ summary }) => [summary.name, summary.config_version])).toEqual([
      ["b", ""],
    ]);
  });

  test("come with a log that is named alone", async () => {
    const files = { [EVENT_FILE]: events(), "args.yaml": "a: 1", ".hydra/config.yaml": "b: 2" };
    const { trainings } = await openFolder(`${makeFolder(files)}/${EVENT_FILE}`);
    expect(await valuesOf(trainings[0].unit)).toEqual({ a: 1, b: 2 });
  });

  test("of the latest attempt count, and a split attempt keeps its own", async () => {
    const attempt = (time, first, lr) => {
      const [head, ...points] = writer(
        time,
        rows(first, first + 9, () => ({ loss: 1 })),
      );
      const text = [metadata("text"), field.bytes(8, ...tensor("string", [], [`{"lr": ${lr}}`]))];
      const at = START_TIME + time;
      const logged = event.value("args/text_summary", 0, text, at);
      return [head, logged, hparams.start({ size: lr * 10 }, at), points];
    };
    const unit = await open({
      [`runs/first/${eventFile(0)}`]: attempt(0, 1, 1),
      [`runs/second/${eventFile(100)}`]: attempt(100, 6, 2),
    });
    expect(await valuesOf(unit)).toEqual({ lr: 2, size: 20 });
    const { trainings } = await unit.ask("training.list", { split: "attempts" });
    expect(await Promise.all(trainings.map(({ parts }) => valuesOf(unit.at(parts[0]))))).toEqual([
      { lr: 1, size: 10 },
      { lr: 2, size: 20 },
    ]);
  });

  test("keep their version while only the curves grow", async () => {
    const folder = makeFolder({ [EVENT_FILE]: events(args({ lr: 1 })) });
    const { unit, summary: first } = (await openFolder(folder)).trainings[0];
    async function versionAfter(record) {
      appendFileSync(`${folder}/${EVENT_FILE}`, record);
      await unit.read();
      return (await unit.ask("training.list", {})).trainings[0].config_version;
    }
    expect(await versionAfter(event.scalar("loss", 2, 0))).toBe(first.config_version);
    expect(await versionAfter(args({ lr: 2 }))).not.toBe(first.config_version);
    expect(await valuesOf(unit)).toEqual({ lr: 2 });
  });

  test("that are any other text under a known tag are passed over", async () => {
    const unit = await open({
      [EVENT_FILE]: events(
        summary.text("args/text_summary", 0, "{'lr': 1}"),
        summary.text("hyperparameters/text_summary", 0, "|a|b|\n|-|-|\n|1|2|"),
      ),
    });
    expect(await unit.ask("training.config", {})).toEqual({ entries: [], problems: [] });
  });
});

describe("values", () => {
  test("of YAML have the types that their writer meant", async () => {
    const text = `a: 3e-4\nb: '007'\nc: no\nd: 'no'\ne: ~\nf: -.inf\ng: 1_000\nh: 0x1F\ni: 12e34567
j: [1, {k: .nan}]\nl: !!str 5\nm: 18446744073709551615\nn: \${a}\no: 1.2.3\non: |\n  x\n`;
    expect(await fromYaml(text)).toEqual({
      ...{ a: 0.0003, b: "007", c: false, d: "no", e: null, f: "-Infinity", g: 1000, h: 31 },
      ...{ i: "12e34567", j: [1, { k: "NaN" }], l: "5", m: 2n ** 64n - 1n, n: `\${a}` },
      ...{ o: "1.2.3", on: "x\n" },
    });
  });

  test("of YAML are merged with a mapping's own first", async () => {
    const text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: {p: 2}}\nc:\n  z: {q: 3}\n  <<: [*a, *b]";
    const own = Object.entries(await fromYaml(text)).filter(([key]) => key.startsWith("c."));
    expect(Object.fromEntries(own)).toEqual({ "c.x": 1, "c.y": 1, "c.z.q": 3 });
  });

  test("of Python's objects are read, and nothing is run", async () => {
    expect(await fromYaml(PYTHON_CONFIG)).toEqual({
      ...{ root: "/data/x", act: "torch.nn.ReLU", call: "os.getcwd()", "args.lr": 0.1 },
      ...{ net: "my.Net", "net.width": 3, "dict.a": 1, rate: 0.1, "cfg.size": 8 },
    });
  });

  test("of JSON may be bare NaN, and of any size", async () => {
    const text = '{"a": NaN, "b": "NaN", "c": [-Infinity], "d": 9007199254740993, "e": "\\u00e9"}';
    const { entries } = await (await fromFile("params.json", text)).ask("training.config", {});
    expect(entries.map(({ json, text, number }) => [json, text, number])).toEqual([
      ['"NaN"', "NaN", Number.NaN],
      ['"NaN"', "NaN", null],
      ['["-Infinity"]', "[-Infinity]", null],
      ["9007199254740993", "9007199254740993", 2 ** 53],
      ['"\\u00e9"', "é", null],
    ]);
  });

  test("of CleanRL's table are as Python prints them", async () => {
    const lines = ["|a|True|", "|b|None|", "|c|2.5e-05|", "|d|x|y|", "| e | 007 |", "|f||"];
    expect(await valuesOf(await open({ [EVENT_FILE]: events(table(...lines)) }))).toEqual({
      ...{ a: true, b: null, c: 0.000025, d: "x|y", e: "007", f: "" },
    });
  });

  test.each([
    ["hparams.yaml", "a: é\nb:\n  - 1\n"],
    ["params.json", '{\n"a": "é",\n"b": [1]\n}\n'],
  ])("of %s are the same after an editor on Windows", async (name, text) => {
    const edited = `\ufeff${text.replaceAll("\n", "\r\n")}`;
    for (const saved of [edited, Buffer.from(edited, "utf16le")])
      expect(await valuesOf(await fromFile(name, saved))).toEqual({ a: "é", b: [1] });
  });
});

test.each([
  ["hparams.yaml", "a: 1\nb: [2\nc: 3", /^line 3: this is not valid YAML: .* from line 2\./],
  ["hparams.yaml", "a: *b", /^line 1: an alias names no anchor/],
  ["hparams.yaml", "a: 1\n---\na: 2", /^line 2: a second YAML document/],
  ["hparams.yaml", "- 1", /not keys with values/],
  ["hparams.yaml", Buffer.from("a: 1\nb: é", "latin1"), /^line 2: the text is not UTF-8/],
  ["hparams.yaml", `a: ${"[".repeat(100_000)}`, /nest more than 64 deep/],
  [
    "hparams.yaml",
    Array.from({ length: 30 }, (_, i) => `a${i}: &a${i} [${i ? `*a${i - 1}, *a${i - 1}` : 1}]\n`),
    /aliases repeat more than/,
  ],
  ["hparams.yaml", Array.from({ length: 50_001 }, (_, i) => `a${i}: 1\n`), /more than 50,000 keys/],
  ["hparams.yaml", `a: ${"x".repeat(4 << 20)}`, /the limit for such a file is 4,194,304/],
  ["hparams.yaml", "%TAG !a! b\n".repeat(101), /more than 100 %TAG/],
  ["params.json", '{\n"a": 1,\n"b": [', /^line 3: the JSON is cut short/],
  ["params.json", '{"a": 1,\n}', /^line 2: .* expected a key/],
  ["params.json", `{"a": ${"[".repeat(100_000)}`, /nest more than 64 deep/],
  ["params.json", `{"a": [${"1,".repeat(200_000)}1]}`, /more than 200,000 values/],
])("broken config %# is named, and loses nothing else", async (path, text, message) => {
  const content = Array.isArray(text) ? text.join("") : text;
  const unit = await open({ [EVENT_FILE]: events(), "args.yaml": "kept: 1", [path]: content });
  expect(await configOf(unit)).toMatchObject({
    values: new Map([["kept", 1]]),
    problems: [{ path, message: expect.stringMatching(message) }],
  });
});

describe("secrets", () => {
  const MASKED = [
    ["hub_token", "abc", "(masked)"],
    ["db.password", "123456", "(masked)"],
    ["OPENAI_API_KEY", "abc", "(masked)"],
    ["wandb.key", "abc", "(masked)"],
    ["clientSecret", "abc", "(masked)"],
    ["secrets.mail", "abc", "(masked)"],
    ["api_keys", ["abc", 5], ["(masked)", 5]],
    ["service_token", "3f9a0c77d1e24b68", "(masked)"],
    ["note", `use ${TOKEN}.`, "use (masked)."],
    ["fallback", `\${oc.env:T,${TOKEN}}`, `\${oc.env:T,(masked)}`],
    ["store", "postgres://me:p@ss@db/x", "postgres://me:(masked)@db/x"],
    ["link", "https://x/y?a=1&access_token=abc&b=2", "https://x/y?a=1&access_token=(masked)&b=2"],
    ["command", "run --password abc --lr 1", "run --password (masked) --lr 1"],
    ["argv", ["--token", "abc", "--lr", "1"], ["--token", "(masked)", "--lr", "1"]],
    ["loggers", [{ api_key: "abc", name: "x" }], [{ api_key: "(masked)", name: "x" }]],
  ];
  const PLAIN = {
    ...{ push_to_hub_token: "<PUSH_TO_HUB_TOKEN>", hf_token: `\${oc.env:X}`, token: null },
    ...{ password: 1234, api_key: "", bos_token_id: 1, eos_token: "</s>", unk_token: "UNK" },
    ...{ tokenizer: "gpt2", max_new_tokens: "many", password_file: "/run/x", key: "val/top1_acc" },
    ...{ model: "hf_hub_download_and_convert_model", data: "git@host:a/b", url: "ssh://git@h/a" },
  };

  test("are masked by key and by shape, and nothing else is", async () => {
    const all = { ...PLAIN, ...Object.fromEntries(MASKED) };
    const unit = await fromFile("params.json", JSON.stringify(all));
    const masked = Object.fromEntries(MASKED.map(([key, , shown]) => [key, shown]));
    expect(await valuesOf(unit)).toEqual({ ...PLAIN, ...masked });
    const { entries } = await unit.ask("training.config", {});
    expect(entries.flatMap(({ key, is_secret }) => (is_secret ? key : []))).toEqual(
      Object.keys(masked).sort(),
    );
  });

  test("are in no reply that a page shows, and stay in an export", async () => {
    const values = { lr: 0.5, hub_token: 'hush"é', api_keys: ["hush2"] };
    const unit = await open({
      [EVENT_FILE]: events(
        args(values),
        table("|lr|0.5|", "|password|hush 3|"),
        hparams.start({ token: "hush4" }),
      ),
    });
    const { tags } = await unit.ask("run.summary", {});
    const texts = [];
    for (const { series } of tags.filter(({ plugin }) => plugin === "text"))
      texts.push((await unit.ask("summary.text", { of: { series, point: 0 } })).cells[0]);
    expect(texts).toEqual([
      JSON.stringify({ lr: 0.5, hub_token: "(masked)", api_keys: ["(masked)"] }, null, 2),
      "|param|value|\n|-|-|\n|lr|0.5|\n|password|(masked)|",
    ]);
    for (const query of ["run.hparams", "training.config", "training.secrets", "training.list"])
      expect(JSON.stringify(await unit.ask(query, {}))).not.toContain("hush");
    const [log] = (await unit.ask("training.list", {})).logs;
    expect(JSON.stringify(await exportOf(unit.at(log)))).toContain(
      Buffer.from(JSON.stringify(values, null, 2)).toString("base64"),
    );
  });

  test("are found wherever the files hold them, though the config does not show them", async () => {
    const unit = await open({
      [EVENT_FILE]: events(args({ hub_token: "abc" }), args({}, 1), hparams.start({ pwd: "abc" })),
      "params.json": '{"password": "abc", ',
      "config.yaml": "lr: 1  # token: abc",
      "args.yaml": "api_key: abc",
      "hparams.yaml": "api_key: null",
    });
    expect(await unit.ask("training.secrets", {})).toEqual([
      { path: "args.yaml", key: "api_key" },
      { path: "config.yaml", key: "" },
      { path: EVENT_FILE, key: "hub_token" },
      { path: EVENT_FILE, key: "pwd" },
      { path: "params.json", key: "" },
    ]);
  });
});
