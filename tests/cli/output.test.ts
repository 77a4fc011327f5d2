// What every command owes to its caller: a true exit status, and no file destroyed or half written.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  watch,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { DATA, plainCheckpoint } from "../support/bundles.mjs";
import { tensorloupe } from "../support/engine.mjs";
import {
  EVENT_FILE,
  event,
  field,
  makeFolder,
  makeRuns,
  metadata,
  tensor,
} from "../support/records.mjs";

const CLI = "dist/node/cli.js";
const start = (...args) => spawn(process.execPath, [CLI, ...args]);
const smallRun = () => makeRuns({ run: event.scalar("loss", 0, 1) });
const weights = (prefix, ...values) => plainCheckpoint(prefix, { w: Float32Array.from(values) });

/** A few bytes that stand for `count` values, so that their export takes a while. */
function repeated(tag, count) {
  const [dtype, shape] = tensor("float32", [count], Float32Array.of());
  return event.value(tag, 0, [field.bytes(8, dtype, shape, field.float(5, -0.1))]);
}

/** Resolves once the command has begun to write in `folder`. */
async function startWriting(folder, ...args) {
  const watcher = watch(folder);
  const child = start(...args);
  await once(watcher, "change");
  watcher.close();
  return child;
}

describe("export --out", () => {
  test("leaves another checkpoint's weights alone", async () => {
    const folder = makeFolder({ ...weights("ckpt-9", 1), ...weights("ckpt-10", 2) });
    const out = join(folder, DATA.replace("ckpt", "ckpt-9"));
    const { status, stderr } = await tensorloupe("export", join(folder, "ckpt-10"), "--out", out);
    expect([status, readFileSync(out).readFloatLE()]).toEqual([2, 1]);
    expect(stderr).toContain("is not an earlier export. Choose another name, or add --force.");
  });

  test.each([
    ["metrics.csv", "run,tag,step,wall_time,value,note\na,x,0,1,2,mine\n"],
    ["config.json", '{"runs":[{"name":"a","lr":0.1}]}\n'],
    ["table.parquet", "PAR1 path: /data/tensorloupe/x PAR1"],
  ])("replaces the user's own %s only by force", async (name, content) => {
    const [logs, out] = [smallRun(), join(makeFolder({ [name]: content }), name)];
    expect((await tensorloupe("export", logs, "--out", out)).status).toBe(2);
    expect(readFileSync(out, "utf8")).toBe(content);
    expect((await tensorloupe("export", logs, "--out", out, "--force")).status).toBe(0);
    expect(readFileSync(out, "utf8")).not.toBe(content);
  });

  test("replaces an empty file and any earlier export, through a link and with its mode", async () => {
    const folder = makeFolder(weights("ckpt", 1));
    const [file, out] = ["../file", "../link"].map((name) => join(folder, name));
    writeFileSync(file, "", { mode: 0o600 });
    symlinkSync(file, out);
    for (const path of [folder, "tests/fixtures/dumps/full-tensor", smallRun()]) {
      expect((await tensorloupe("export", path, "--out", out)).status).toBe(0);
    }
    expect(JSON.parse(readFileSync(file, "utf8")).runs).toHaveLength(1);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test("appends if it names standard output, and that appends", async () => {
    const out = join(makeFolder({ all: "mine\n" }), "all");
    const script = '"$0" "$1" export "$2" --format csv --out /dev/stdout >> "$3"';
    await promisify(execFile)("sh", ["-c", script, process.execPath, CLI, smallRun(), out]);
    expect(readFileSync(out, "utf8")).toMatch(/^mine\nrun,tag,.*\nrun,loss,0,/);
  });

  test("keeps a file that appears while it writes", async () => {
    const folder = makeFolder({});
    const out = join(folder, "x.json");
    const child = await startWriting(
      folder,
      "export",
      makeRuns({ a: repeated("x", 2e6) }),
      "--out",
      out,
    );
    writeFileSync(out, "mine");
    expect((await once(child, "exit"))[0]).toBe(1);
    expect([readdirSync(folder), readFileSync(out, "utf8")]).toEqual([["x.json"], "mine"]);
  });
});

describe("--force", () => {
  test("never replaces an input", async () => {
    const files = { ...weights("ckpt", 1), "notes.txt": "mine" };
    const folder = makeFolder(files);
    const [prefix, link] = [join(folder, "ckpt"), join(folder, "../link.npz")];
    symlinkSync(join(folder, DATA), link);
    const calls = [
      ["export", prefix, "--out", link],
      ["export", folder, "--out", join(folder, "notes.txt")],
      ["checkpoint", "convert", prefix, "--out", link],
      ["checkpoint", "extract", prefix, "--out", prefix],
    ];
    for (const call of calls) {
      const { status, stderr } = await tensorloupe(...call, "--force");
      expect([status, stderr]).toEqual([2, expect.stringContaining("is a file of the input")]);
    }
    for (const [name, content] of Object.entries(files)) {
      expect(readFileSync(join(folder, name))).toEqual(Buffer.from(content));
    }
  });

  test("lets convert replace a file, and extract a checkpoint with all its shards", async () => {
    const source = join(makeFolder(weights("ckpt", 7)), "ckpt");
    const old = { "new.npy": "mine", "new.index": "old", "new.data-00001-of-00002": "old" };
    const folder = makeFolder(old);
    const write = (verb, name, ...flags) =>
      tensorloupe("checkpoint", verb, source, "--out", join(folder, name), ...flags);
    expect(await write("convert", "new.npy")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("add --force"),
    });
    expect(readFileSync(join(folder, "new.npy"), "utf8")).toBe("mine");
    expect((await write("convert", "new.npy", "--force")).status).toBe(0);
    expect(readFileSync(join(folder, "new.npy")).subarray(-4).readFloatLE()).toBe(7);
    expect((await write("extract", "new", "--force")).status).toBe(0);
    expect(readdirSync(folder).sort()).toEqual([
      DATA.replace("ckpt", "new"),
      "new.index",
      "new.npy",
    ]);
    expect((await tensorloupe("checkpoint", "verify", join(folder, "new"))).status).toBe(0);
  });
});

describe("the exit status", () => {
  test("is the true one when the reader has closed the pipes", async () => {
    // The bad checkpoint comes last, after the first line has found the pipe closed.
    const folder = makeFolder({ ...weights("ckpt-1", 1), ...weights("ckpt-2", Number.NaN) });
    const statusOf = async (...args) => {
      const child = start(...args);
      child.stdout.destroy();
      child.stderr.destroy();
      return (await once(child, "exit"))[0];
    };
    expect(await statusOf("checkpoint", "verify", folder)).toBe(1);
    expect(await statusOf("checkpoint", "verify", folder, "--json")).toBe(1);
    expect(await statusOf("checkpoint", "verify", join(folder, "ckpt-1"))).toBe(0);
    const damaged = makeRuns({ run: [repeated("x", 1e6), Buffer.alloc(64), repeated("y", 1)] });
    expect(await statusOf("export", damaged)).toBe(0);
    expect(await statusOf("inspect", damaged)).toBe(0);
    expect(await statusOf("inspect")).toBe(2);
  });

  test("is 1 when the disk takes only part of the output", async () => {
    const logs = makeRuns({ run: event.scalars("loss", 0, 999, () => 1) });
    const script = 'ulimit -f 1; "$0" "$1" export "$2" --format csv > "$2/../out"';
    const [error, stderr] = await new Promise<[unknown, string]>((done) =>
      execFile("sh", ["-c", script, process.execPath, CLI, logs], (e, _, text) => done([e, text])),
    );
    expect(error).toMatchObject({ code: 1 });
    expect(stderr).toContain("standard output: cannot be written");
  });

  const wide = event.value("n", 0, [
    metadata("scalars"),
    field.bytes(8, field.int(1, 9), field.int(10, 2n ** 60n + 1n)),
  ]);
  /** Spoils the second run's file once it has been read, and before its rows are written. */
  async function exportSpoiled(format, spoil) {
    // The first run fills the pipe, so the second waits until the test reads on.
    const first = event.scalars("loss".repeat(200), 0, 1999, () => 1);
    const logs = makeRuns({ a: [first, repeated("x", 1e5)], b: wide });
    const child = start("export", logs, "--format", format);
    await once(child.stdout, "readable");
    spoil(join(logs, "b", EVENT_FILE));
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "exit"),
    ]);
    return { status, stdout, stderr };
  }

  test.each([
    ["vanishes", rmSync],
    ["is cut short", (path) => truncateSync(path, 20)],
    ["is rewritten", (path) => writeFileSync(path, Buffer.alloc(statSync(path).size))],
  ])("is 1 for an export whose file %s after it was read", async (_, spoil) => {
    const { status, stderr } = await exportSpoiled("json", spoil);
    expect(status).toBe(1);
    expect(stderr).toMatch(/export is incomplete.*\nb\/events/);
  });

  test("is 0 for a table whose file vanishes, since every digit of it was kept", async () => {
    const { status, stdout } = await exportSpoiled("csv", rmSync);
    expect([status, stdout.slice(-27)]).toEqual([0, ",1152921504606846977,false\n"]);
  });

  test("is 1, and no file is made, if the rows for --out have vanished", async () => {
    const logs = makeRuns({ a: repeated("x", 2e6), b: repeated("y", 3) });
    const out = join(makeFolder({}), "x.json");
    const child = await startWriting(dirname(out), "export", logs, "--out", out);
    rmSync(join(logs, "b"), { recursive: true });
    expect([(await once(child, "exit"))[0], existsSync(out)]).toEqual([1, false]);
  });
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)(
  "%s leaves no part of an export, and the earlier one whole",
  async (signal) => {
    const earlier = "run,tag,step,wall_time,value\n";
    const folder = makeFolder({ out: earlier });
    const logs = makeRuns({ run: repeated("x", 2e7) });
    const child = await startWriting(folder, "export", logs, "--out", join(folder, "out"));
    child.kill(signal);
    expect((await once(child, "exit"))[1]).toBe(signal);
    expect([readdirSync(folder), readFileSync(join(folder, "out"), "utf8")]).toEqual([
      ["out"],
      earlier,
    ]);
  },
);
