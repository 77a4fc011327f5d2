import { appendFileSync, mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { version } from "../../package.json";
import { diffCheckpoints } from "../../web/engine/checkpoint-diff.ts";
import { runJob } from "../../web/engine/job.ts";
import { parseOptions } from "../../web/node/launcher/options.ts";
import { zip } from "../support/archives.mjs";
import { bundle, floats } from "../support/bundles.mjs";
import { openFolder, tensorloupe } from "../support/engine.mjs";
import { startLauncher } from "../support/launcher.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";

const ramp = (first, last) => Buffer.concat(event.scalars("loss", first, last, (step) => step));
const serveOptions = (call) => parseOptions(call.split(" ")).serve;
/** By run, of those that have changed. */
const pointsIn = ({ changed }) =>
  Object.fromEntries(
    changed.map(({ plan, summary }) => [
      plan.name,
      summary.trainings[0].parts[0].summary.tags[0].points,
    ]),
  );

describe("flags", () => {
  test.each([
    ["--port 0", /Name a folder/],
    ["--logdir", /needs a value/],
    ["--logdir --port 0", /--logdir needs a value/],
    ["--logdir a --logdir_spec b:c", /not both/],
    ["--logdir a --host localhost --bind_all", /not both/],
    ["--logdir a --path_prefix tb", /starts with \//],
    ["--logdir a --port 65536", /0 to 65535/],
    ["--logdir a --port=-1", /0 to 65535/],
    ["--logdir a --purge_orphaned_data maybe", /true or false/],
    ["--logdir a --reload_interval soon", /seconds/],
    ["--logdir a --reload_multifile_inactive_secs 1.5", /whole number/],
    ["--logdir a --max_reload_threads 0", /from 1/],
    ["--logdir a --samples_per_plugin scalars", /scalars=500/],
    ["--logdir a --samples_per_plugin scalars=-1", /scalars=500/],
    ["--logdir a --load_fast quick", /auto, true or false/],
    ["--logdir a --auth never", /auto, always or off/],
    ["--logdir a --token secret", /in ps. Set TENSORLOUPE_TOKEN/],
    ["--logdir a --db_import", /parquet/],
    ["--db sqlite:x.db", /parquet/],
    ["--logdir gs://bucket/logs", /not on a disk/],
    ["--logdir_spec a:s3://bucket", /not on a disk/],
    ["--logdir_spec a:", /no path/],
    ["--logdir a --logdri b", /no flag '--logdri'/],
    ["--log_dir a", /as in tensorloupe --logdir/],
    ["--logdir a --grpc_data_provider 1", /no flag/],
    ["exprot", /no command, folder or file 'exprot'/],
    ["tests docs", /--logdir_spec/],
    ["--inspect", /exactly one/],
    ["--inspect --logdir a --event_file b", /exactly one/],
    ["--inspect --logdir_spec a:b", /does not take --logdir_spec/],
  ])("%s is refused", (call, message) => {
    expect(() => parseOptions(call.split(" "))).toThrow(message);
  });

  test("for TensorBoard's own logging and serving are noted, and leave the rest alone", () => {
    const call = "--alsologtostderr tests -v -1 --nologtostderr --reuse_port True --port=7";
    expect(parseOptions(call.split(" "))).toMatchObject({
      serve: { location: "tests", port: 7 },
      notes: ["alsologtostderr", "nologtostderr", "verbosity", "reuse_port"].map(
        (name) => `--${name} is accepted, and changes nothing here.`,
      ),
    });
  });

  test("take both spellings, any letter case and negative numbers", () => {
    const spaced = serveOptions(
      "serve --logdir a=b --purge_orphaned_data FALSE --reload_interval -1 --path_prefix /x/y// " +
        "--reload_multifile True --reload_multifile_inactive_secs -1 --port default --bind_all",
    );
    expect(spaced).toMatchObject({
      roots: [{ name: "", path: "a=b" }],
      launch: { purge: false, reload_interval: -1 },
      prefix: "/x/y",
      inactiveSeconds: Infinity,
      port: null,
      host: null,
    });
    expect(
      serveOptions(
        "--logdir=a=b --purge_orphaned_data=false --reload_interval=-1 --path_prefix=/x/y --bind_all=TRUE",
      ),
    ).toEqual(spaced);
    expect(serveOptions("--logdir a --bind_all=false").host).toBe("localhost");
  });

  test("a spec names its folders, and a colon may be part of a path", () => {
    expect(serveOptions("--logdir_spec a:/x:y,/p/q:r,a:z,").roots).toEqual([
      { name: "a", path: "/x:y" },
      { name: "q:r", path: "/p/q:r" },
      { name: "a (2)", path: "z" },
    ]);
  });

  test("a wrong call ends with status 2, and --version and --help with 0", async () => {
    const [wrong, tb, help] = await Promise.all(
      [["--db_import"], ["--version_tb"], ["--help"]].map((args) => tensorloupe(...args)),
    );
    expect(wrong).toMatchObject({ status: 2, stdout: "" });
    expect(tb).toMatchObject({ status: 0, stdout: `${version}\n` });
    expect(help).toMatchObject({ status: 0, stdout: expect.stringContaining("--logdir_spec") });
  });
});

describe("the server", () => {
  test("answers TensorBoard's routes under the prefix, and nothing beside it", async () => {
    const at = (time) => [event.scalar("loss", 0, 1, time)];
    const folder = makeFolder({
      [`late/${EVENT_FILE}`]: at(30),
      [`a_empty/${EVENT_FILE}`]: "",
      [`tie/b/${EVENT_FILE}`]: at(10),
      [`tie/a/${EVENT_FILE}`]: at(10),
      [EVENT_FILE]: at(20),
    });
    const title = '</title><b x="$&">';
    const { get, address, stderr, stop } = await startLauncher([
      ...[folder, "--path_prefix", "/t b/", "--window_title", title],
      ...["--load_fast=false", "--generic_data", "auto", "--reload_task", "blocking"],
    ]);
    expect(address).toMatch(/^http:\/\/localhost:\d+\/t%20b\/$/);
    const documents = {
      runs: ["tie/a", "tie/b", ".", "late", "a_empty"],
      environment: { data_location: folder, window_title: title },
      logdir: { logdir: folder },
      window_properties: { window_title: title },
      "experiments?x=1": [],
      experiment_runs: [],
    };
    for (const [name, expected] of Object.entries(documents)) {
      expect((await get(`/t%20b/data/${name}`)).json()).toEqual(expected);
    }
    for (const path of ["", "/events", "/images", "/audio", "/graphs", "/histograms"]) {
      const moved = { status: 302, headers: { location: "/t%20b/" } };
      expect(await get(`/t%20b${path}`)).toMatchObject(moved);
    }
    for (const path of ["/", "/data/runs", "/t%20bx/", "/t%20b/data/nothing"]) {
      expect((await get(path)).status).toBe(404);
    }
    const page = (await get("/t%20b/")).text;
    expect(page).toContain("<title>&#60;/title&#62;&#60;b x=&#34;$&#38;&#34;&#62;</title>");
    const script = `/t%20b/${/src="\.\/(assets\/[^"]+)"/.exec(page)[1]}`;
    const packed = await get(script, { headers: { "Accept-Encoding": "br, gzip" } });
    expect(packed.headers["content-encoding"]).toBe("gzip");
    expect(`${gunzipSync(packed.bytes)}`).toBe((await get(script)).text);
    expect(stderr().match(/changes nothing/g)).toHaveLength(3);
    expect(await stop()).toBe(0);
  });

  test("expands ~, and puts the names of a spec before its runs", async () => {
    const home = makeFolder({ [`x/${EVENT_FILE}`]: ramp(0, 0), [`y/r/${EVENT_FILE}`]: ramp(1, 1) });
    const spec = await startLauncher(["--logdir_spec=one:~/x,two:~/y"], { HOME: home });
    expect((await spec.get("/data/runs")).json()).toEqual(["one/.", "two/r"]);
    const plain = await startLauncher(["--logdir=~/y", "--host", "127.0.0.1"], { HOME: home });
    expect(plain.address).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect((await plain.get("/data/runs")).json()).toEqual(["r"]);
  });

  test("serves an archive", async () => {
    const packed = zip({ [EVENT_FILE]: ramp(0, 9), "plugins/p/a.txt": "an asset" });
    const { news, post } = await startLauncher([join(makeFolder({ "a.zip": packed }), "a.zip")]);
    expect(pointsIn(await news())).toEqual({ ".": 10 });
    expect((await post("file", ["plugins/p/a.txt"])).text).toBe("an asset");
  });

  test("compares checkpoints without sending their values", async () => {
    const folder = "tests/fixtures/checkpoints/series";
    const { news, ask } = await startLauncher([folder]);
    const { changed } = await news();
    const sent = [];
    const served = ({ plan }) => {
      const { handle } = changed.find((unit) => unit.plan.name === plan.name);
      const askServer = async (name, args) => {
        const [{ reply }] = await ask({ handle, name, args });
        if (name === "compare.blocks") sent.push(reply.blocks);
        return reply;
      };
      return { plan, ask: askServer };
    };
    const [before, after] = (await openFolder(folder)).checkpoints;
    const local = await diffCheckpoints(before, after);
    expect(await diffCheckpoints(served(before), served(after))).toEqual(local);
    expect(sent).toEqual([{ launcher_ticket: expect.any(String) }]);
  });

  test("lets two pages work on different large tensors of one checkpoint at once", async () => {
    const sawtooth = (period) =>
      floats(Float32Array.from({ length: 2_500_000 }, (_, i) => i % period));
    const { news, ask } = await startLauncher([
      makeFolder(bundle({ a: sawtooth(10), b: sawtooth(100) })),
    ]);
    const [{ handle }] = (await news()).changed;
    // The pages take strict turns, so that each step of one falls between two of the other.
    let turn = Promise.resolve();
    const askedBy = [];
    async function meanOf(checkpoint_key) {
      const page = {
        async ask(name, args) {
          askedBy.push(checkpoint_key);
          turn = turn.then(() => ask({ handle, name, args }));
          const [{ reply, problem }] = await turn;
          expect(problem).toBeUndefined();
          return reply;
        },
      };
      return (await runJob(page, "tensor.statistics", { checkpoint_key })).mean;
    }
    expect(await Promise.all([meanOf("a"), meanOf("b")])).toEqual([4.5, 49.5]);
    expect(askedBy.join("")).toMatch(/^(ab){2,}$/);
  });

  test("takes the next port by default, and refuses a busy one that was named", async () => {
    const folder = makeRuns({ run: ramp(0, 1) });
    const first = await startLauncher([folder, "--port", "default"]);
    const second = await startLauncher([folder, "--port", "default"]);
    expect(Number(first.port)).toBeGreaterThanOrEqual(6006);
    expect(Number(second.port)).toBeLessThan(6106);
    expect(second.port).not.toBe(first.port);
    expect((await second.get("/data/runs")).json()).toEqual(["run"]);
    expect(await tensorloupe(folder, "--port", first.port)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`Port ${first.port} is in use`),
    });
  });
});

describe("following", () => {
  test("waits for a folder, and then tells only what has changed", async () => {
    const folder = join(makeFolder({}), "later");
    const { news, ask } = await startLauncher(["--logdir", folder, "--max_reload_threads", "2"]);
    const before = await news();
    expect(before.problems[0]).toMatchObject({ code: "not_yet", path: folder });
    expect(before.problems).toHaveLength(1);
    const [a, b] = ["a", "b"].map((run) => join(folder, run, EVENT_FILE));
    for (const file of [a, b]) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, ramp(0, 9));
    }
    const first = await news(before);
    expect([pointsIn(first), first.problems]).toEqual([{ a: 10, b: 10 }, []]);
    expect(await news(first)).toMatchObject({ contents: null, changed: [] });
    // A second page gets the very same units.
    expect((await news()).changed).toEqual(first.changed);

    appendFileSync(b, ramp(10, 11));
    const grown = await news(first);
    expect(pointsIn(grown)).toEqual({ b: 12 });
    expect(grown.changed[0].handle).toBe(first.changed[1].handle);

    writeFileSync(`${folder}/new`, ramp(100, 119));
    renameSync(`${folder}/new`, b);
    rmSync(dirname(a), { recursive: true });
    const replaced = await news(grown);
    expect(replaced.contents.units).toEqual([{ kind: "run", name: "b" }]);
    const { handle } = replaced.changed[0];
    const [summary, figures] = await ask(
      { handle, name: "run.summary" },
      { handle, name: "run.metric_stats", args: { series: [0] } },
    );
    expect(summary.reply.tags[0].points).toBe(20);
    expect(figures.reply[0].min.value).toBe(100);
  });

  test.each([
    ["", 111],
    ["--reload_multifile=false", 100],
    ["--reload_multifile=true --reload_multifile_inactive_secs=0", 100],
    ["--reload_multifile_inactive_secs=3600", 110],
  ])("with '%s' an idle, an older and the last file add %i points", async (flags, added) => {
    const folder = makeFolder({ "tfevents.1": ramp(0, 0), "tfevents.2": "", "tfevents.3": "" });
    utimesSync(join(folder, "tfevents.1"), 1000, 1000);
    const { news } = await startLauncher([folder, ...flags.split(" ").filter(Boolean)]);
    await news();
    appendFileSync(join(folder, "tfevents.1"), ramp(1, 1));
    appendFileSync(join(folder, "tfevents.2"), ramp(10, 19));
    appendFileSync(join(folder, "tfevents.3"), ramp(100, 199));
    const later = await news();
    expect([pointsIn(later), later.changed[0].problems]).toEqual([{ ".": 1 + added }, []]);
  });

  test("/data/runs follows too, unless the interval is 0", async () => {
    const folder = makeRuns({ a: ramp(0, 1) });
    const [once, often] = await Promise.all(
      ["0", "0.001"].map((seconds) => startLauncher([folder, "--reload_interval", seconds])),
    );
    const runsOf = async ({ get }) => (await get("/data/runs")).json();
    expect([await runsOf(once), await runsOf(often)]).toEqual([["a"], ["a"]]);
    writeFileSync(join(folder, EVENT_FILE), ramp(5, 5));
    await expect.poll(() => runsOf(often)).toEqual(["a", "."]);
    expect(await runsOf(once)).toEqual(["a"]);
  });
});
