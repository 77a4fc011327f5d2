import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tensorloupe } from "../support/engine.mjs";
import { EVENT_FILE, event, field, makeFolder, makeRuns, tensor } from "../support/records.mjs";

const FIXTURES = "tests/fixtures";

describe("export", () => {
  const inputOf = (name) =>
    join(FIXTURES, readdirSync(`${FIXTURES}/logs`).includes(name) ? "logs" : "dumps", name);
  const references = readdirSync(`${FIXTURES}/reference`).map((file) => file.replace(".json", ""));

  test.each(references)("of %s equals what TensorFlow's own readers give", async (name) => {
    const signless = (text) => JSON.parse(text, (_, value) => (value === 0 ? 0 : value));
    const { stdout, stderr, status } = await tensorloupe(
      "export",
      inputOf(name),
      "--format",
      "json",
    );
    expect([status, stderr]).toEqual([0, ""]);
    expect(signless(stdout)).toMatchObject(
      signless(readFileSync(`${FIXTURES}/reference/${name}.json`, "utf8")),
    );
  });

  test("purges unless told not to, and spells what JSON cannot", async () => {
    const first = [event.start(0), event.scalar("loss", 1, 1), event.scalar("loss", 2, 2)];
    const folder = makeRuns({
      run: [first, event.start(2), event.scalar("loss", 2n ** 53n + 1n, -Infinity, 5)],
    });
    const pointsOf = async (...flags) =>
      (await tensorloupe("export", folder, "--format", "json", ...flags))
        .json()
        .runs[0].tags.loss.events.map(({ step, tensor }) => [step, tensor.values[0]]);
    expect(await pointsOf()).toEqual([
      [1, 1],
      ["9007199254740993", "-Infinity"],
    ]);
    expect(await pointsOf("--purge_orphaned_data=False")).toHaveLength(3);
  });

  test("streams a document that is longer than the longest string", async () => {
    // Each of 27 million values takes 21 characters; V8's strings end at 537 million.
    const [dtype, shape] = tensor("float32", [27_000_000], Float32Array.of());
    const folder = makeRuns({
      run: event.value("big", 0, [field.bytes(8, dtype, shape, field.float(5, -0.1))]),
    });
    const child = spawn(process.execPath, [
      "dist/node/cli.js",
      "export",
      folder,
      "--format",
      "json",
    ]);
    let [length, tail] = [0, ""];
    child.stdout.on("data", (piece) => {
      length += piece.length;
      tail = (tail + piece.subarray(-200)).slice(-200);
    });
    expect(await once(child, "close")).toEqual([0, null]);
    expect(length).toBeGreaterThan(2 ** 29);
    expect(tail).toMatch(/,-0.10000000149011612]}}]}},.*"text_logs":\[]}\n$/);
  });
});

describe("inspect", () => {
  test("counts points, their finite range and the rest", async () => {
    const values = [3, Number.NaN, -2, Infinity];
    const folder = makeRuns({
      run: [
        event.scalars("__proto__", 0, 3, (step) => values[step]),
        event.scalar("bad", 0, Number.NaN),
      ],
    });
    const { runs, ...rest } = (await tensorloupe("inspect", folder, "--json")).json();
    expect(Object.entries(runs[0].tags)).toEqual([
      ["__proto__", { plugin: "scalars", count: 4, min: -2, max: 3, non_finite: 2 }],
      ["bad", { plugin: "scalars", count: 1, non_finite: 1 }],
    ]);
    expect(rest).toEqual({ text_logs: [], dumps: [], checkpoints: [], diagnostics: [] });
  });

  test("finds runs and dumps in one tree, and one file of a dump opens it whole", async () => {
    const { runs, dumps } = (await tensorloupe("inspect", "public/example", "--json")).json();
    expect(runs).toHaveLength(4);
    expect(dumps).toMatchObject([
      { name: "dump", executions: 20, graph_execution_traces: 470, alerts: 138 },
    ]);
    const [file] = readdirSync("public/example/dump");
    expect((await tensorloupe("inspect", `public/example/dump/${file}`)).stdout).toContain(
      "470 traces",
    );
  });

  test("reads on after damage, and says where it was", async () => {
    const [before, after] = [
      event.scalars("loss", 0, 49, () => 1),
      event.scalars("loss", 50, 99, () => 1),
    ];
    const { status, stderr, json } = await tensorloupe(
      "inspect",
      makeRuns({ run: [before, Buffer.alloc(64), after] }),
      "--json",
    );
    const offset = Buffer.concat([event.version(), ...before]).length;
    expect([status, json().runs[0].tags.loss.count]).toEqual([0, 100]);
    expect(json().diagnostics).toMatchObject([
      { code: "damaged", path: `run/${EVENT_FILE}`, offset },
    ]);
    expect(stderr).toMatch(/^run\/events.* Skipped 64 bytes/);
  });

  test("follows links, but not round in circles", async () => {
    const folder = makeRuns({ run: event.scalar("loss", 0, 1) });
    symlinkSync("run", join(folder, "latest"));
    symlinkSync("..", join(folder, "run", "up"));
    expect(
      (await tensorloupe("inspect", folder, "--json")).json().runs.map(({ name }) => name),
    ).toEqual(["latest", "run"]);
  });

  test.each([[[]], [["--json"]]])(
    "lets no control character of a file through %j",
    async (flags) => {
      const { stdout } = await tensorloupe(
        "inspect",
        makeRuns({ "a\x1b[2J": event.scalar("b\x07\x9b\u202e", 0, 1) }),
        ...flags,
      );
      expect(stdout).toContain("b\\u0007\\u009b\\u202e");
      expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
    },
  );
});

describe("exit status", () => {
  test("is 1 for a folder with nothing readable, which says what was seen and looked for", async () => {
    const { status, stdout, stderr } = await tensorloupe(
      "inspect",
      makeFolder({ "deep/notes.txt": "hello" }),
    );
    expect([status, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/Saw 1 file: deep\/notes.txt\. Looked .*tfevents.*tfdbg_events/);
  });

  test("is 1 for a path that does not exist, and for `why` without a dump", async () => {
    expect(await tensorloupe("inspect", "no/such")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^no\/such: cannot be read/),
    });
    expect(await tensorloupe("why", `${FIXTURES}/logs`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("no debugger dump"),
    });
  });

  test.each([
    "",
    "inspect",
    "inspect a b",
    "inspect . --nope",
    "why . --format json",
    "export . --format xml",
    "export . --purge_orphaned_data=maybe",
  ])("is 2 for the call '%s'", async (call) => {
    expect(await tensorloupe(...call.split(" ").filter(Boolean))).toMatchObject({
      status: 2,
      stdout: "",
    });
  });
});
