// Configs and text logs have no checksums and may hold secrets, in `publish` and the launcher alike.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { zip } from "../support/archives.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { startLauncher } from "../support/launcher.mjs";
import { EVENT_FILE, event, makeFolder } from "../support/records.mjs";
import { summary } from "../support/summaries.mjs";

const LOG = "step,loss\n0,2\n1,1\n";
const EVENTS = [event.version(), event.scalar("loss", 0, 1)];

async function dryRun(input) {
  const { stdout, stderr } = await tensorloupe("publish", input, "--dry-run");
  const paths = [...stdout.matchAll(/^ +[\d.]+ k?B +(.*)$/gm)].map(([, path]) => path).sort();
  return { paths, stderr };
}

test("configs, logs and each folder's assets are published, and a dataset is not", async () => {
  const { paths, stderr } = await dryRun(
    makeFolder({
      ".hydra/config.yaml": "db: {password: hush}",
      ".hydra/overrides.yaml": "- a=1",
      "a/metrics.csv": LOG,
      "a/patients.csv": "id,step,age\n1,1,40\n",
      "b/hparams.yaml": "eos_token: </s>",
      [`b/train/${EVENT_FILE}`]: [
        EVENTS,
        summary.text("args/text_summary", 0, '{"hub_token": "hush"}'),
      ],
      [`b/validation/${EVENT_FILE}`]: EVENTS,
      "b/validation/plugins/p/asset.txt": "An asset",
      "c/config.yaml": "password: of no run",
    }),
  );
  expect(paths).toEqual([
    ".hydra/config.yaml",
    "a/metrics.csv",
    "b/hparams.yaml",
    `b/train/${EVENT_FILE}`,
    `b/validation/${EVENT_FILE}`,
    "b/validation/plugins/p/asset.txt",
  ]);
  expect(stderr.split("can read them:\n")[1]).toBe(
    `  db.password in .hydra/config.yaml\n  hub_token in b/train/${EVENT_FILE}\n`,
  );
});

test("a link brings a whole run, and never a config or a text log alone", async () => {
  const top = makeFolder({
    [`logs/run/${EVENT_FILE}`]: EVENTS,
    "logs/run/args.yaml": "own: 1",
    "logs/.env": "hidden: 1",
    "private/hparams.yaml": "private: 1",
    "private/config.yaml": "private: 1",
    "tables/metrics.csv": LOG,
    "job/.hydra/config.yaml": "linked: 1",
    "job/tb/metrics.csv": LOG,
  });
  const link = (target, path) => symlinkSync(join(top, target), join(top, "logs", path));
  mkdirSync(join(top, "logs/other"));
  link("private/hparams.yaml", "run/hparams.yaml");
  link("logs/.env", "run/config.yaml");
  link("private", "run/.hydra");
  link("tables/metrics.csv", "other/metrics.csv");
  link("job", "job");
  const refused = ["other/metrics.csv", "run/.hydra/config.yaml"];
  refused.push("run/config.yaml", "run/hparams.yaml");

  const { paths, stderr } = await dryRun(join(top, "logs"));
  expect(paths).toEqual([
    "job/.hydra/config.yaml (linked from outside)",
    "job/tb/metrics.csv (linked from outside)",
    "run/args.yaml",
    `run/${EVENT_FILE}`,
  ]);
  for (const path of refused) expect(stderr).toContain(`Left out: ${path} is a link`);

  const { news, ask, post } = await startLauncher([join(top, "logs")]);
  const { changed, problems } = await news();
  expect(problems.map(({ path }) => path)).toEqual(expect.arrayContaining(refused));
  for (const path of refused) expect((await post("file", [path])).status).toBe(404);
  expect((await post("file", ["job/.hydra/config.yaml"])).text).toBe("linked: 1");
  const replies = await ask(...changed.map(({ handle }) => ({ handle, name: "training.config" })));
  expect(
    JSON.stringify(replies)
      .match(/"key":"\w+"/g)
      .sort(),
  ).toEqual(['"key":"linked"', '"key":"own"']);
});

test("check finds Hydra's config in a zip, masks it, and keeps every digit", async () => {
  const config = Buffer.from("seed: 18446744073709551615\napi_key: hush");
  const files = { "x/.hydra/config.yaml": config, "x/0/metrics.csv": Buffer.from(LOG) };
  const input = join(makeFolder({ "logs.zip": zip(files) }), "logs.zip");
  expect((await tensorloupe("check", input, "--json")).stdout.replace(/\s+/g, "")).toContain(
    '"config":{"api_key":"(masked)","seed":18446744073709551615}',
  );
  expect((await tensorloupe("check", input)).stdout).toContain(
    'Config: api_key="(masked)", seed=18446744073709551615',
  );
});
