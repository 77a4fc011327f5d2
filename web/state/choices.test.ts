// The address, the choice of runs and their renaming, in a page that is only a history and a storage.
import { afterEach, beforeEach, expect, test, vi } from "vitest";

vi.mock("./loading.ts", async () => ({
  pageState: (await import("@preact/signals")).signal("ready"),
}));

let entries: { hash: string; state: unknown }[];
let position: number;
let stored: string | null;
let onPopState: () => void;

beforeEach(() => {
  vi.useFakeTimers();
  stored = null;
  vi.stubGlobal("location", {
    get hash() {
      return entries[position].hash;
    },
  });
  vi.stubGlobal("history", {
    get state() {
      return entries[position].state;
    },
    replaceState: (state: unknown, _: string, hash: string) =>
      entries.splice(position, 1, { hash, state }),
    pushState: (state: unknown, _: string, hash: string) =>
      entries.splice(++position, entries.length, { hash, state }),
  });
  vi.stubGlobal("localStorage", {
    getItem: () => stored,
    setItem(_: string, text: string) {
      stored = text;
    },
  });
  vi.stubGlobal("document", { getElementById: () => null });
  vi.stubGlobal("addEventListener", (_: string, listener: () => void) => {
    onPopState = listener;
  });
});
afterEach(() => vi.useRealTimers());

const settle = () => vi.advanceTimersByTimeAsync(2000);

async function link() {
  await settle();
  return entries[position].hash;
}

async function back() {
  await settle();
  position--;
  onPopState();
}

/** `folders` are the names of its logs. */
type Shape = { tags?: string[]; labels?: string[]; folders?: string[] };

function trainingOf(name: string, shape: Shape, split_from: string | null = null) {
  const { tags = ["loss"], labels = [""], folders = [] } = shape;
  const parts = labels.map((label) => ({
    name: label ? `${name}/${label}` : name,
    label,
    logs: [...folders.keys()],
    summary: { tags: tags.map((tag) => ({ tag })) },
  }));
  return { name, split_from, parts, can_split_attempts: !split_from };
}

async function reload() {
  vi.clearAllTimers();
  vi.resetModules();
  const units = await import("./units.ts");
  const choice = await import("./run-choice.ts");
  const { newSerial } = await import("../engine/catalog.ts");
  function stage(origin: string, name: string, shape: Shape) {
    const logs = (shape.folders ?? []).map((folder) => ({ name: folder }));
    const pieces = [1, 2].map((n) => trainingOf(`${name}/(attempt ${n})`, shape, name));
    const unit = {
      plan: { kind: "run", name },
      at: () => unit,
      ask: async () => ({ trainings: pieces, logs }),
    };
    const [id, summary] = [newSerial(), { trainings: [trainingOf(name, shape)], logs }];
    units.stageUnit(id, { id, revision: id, origin, unit, summary } as never);
  }
  return {
    ...choice,
    ...(await import("./splits.ts")),
    ...(await import("./filters.ts")),
    ...(await import("./graph-link.ts")),
    ...(await import("./checkpoint-link.ts")),
    ...(await import("../views/scalars/settings.ts")),
    add(origin: string, names: string[], tags = ["loss"]) {
      for (const name of names) {
        stage(origin, name, { tags });
      }
      units.publishUnits();
    },
    addTraining(origin: string, name: string, shape: Shape) {
      stage(origin, name, shape);
      units.publishUnits();
    },
    whole: (name: string) => units.wholeTrainings.value.filter((one) => one.name === name),
    named: (...names: string[]) => units.runs.value.filter(({ name }) => names.includes(name)),
    shown: () => choice.shownRuns.value.map(({ name }) => name).join(" "),
  };
}

function open(hash = "") {
  [entries, position] = [[{ hash, state: null }], 0];
  return reload();
}

test.each([
  [["a"], "b c d new"],
  [["a", "b", "c"], "d new"],
  [["a", "b", "c", "d"], "new"],
])("with %j unticked a new run is drawn, also from the link", async (hidden, expected) => {
  const page = await open();
  page.add("logs", ["a", "b", "c", "d"]);
  for (const run of page.named(...hidden)) page.showRuns([run], false);
  page.add("logs", ["new"]);
  expect(page.shown()).toBe(expected);
  const copy = await open(await link());
  copy.add("logs", ["a", "b", "c", "d", "new"]);
  expect(copy.shown()).toBe(expected);
});

test("after Only a new run is not drawn, however many are ticked since", async () => {
  const page = await open();
  page.add("logs", ["a", "b", "c"]);
  page.showOnlyRuns(page.named("a"));
  page.showRuns(page.named("b", "c"), true);
  page.add("logs", ["new"]);
  expect(page.shown()).toBe("a b c");
});

test("unticking under a filter leaves the other runs alone, among the first 100 and beyond", async () => {
  const page = await open();
  const many = Array.from({ length: 110 }, (_, i) => `r${i}`);
  page.add("logs", ["x1", ...many, "x2", "x3"]);
  page.runFilter.value = "x";
  page.showRuns(page.named("x2"), false);
  expect(page.shown()).toBe("x1 x3");
  page.runFilter.value = "";
  expect(page.shown()).toBe(["x1", ...many.slice(0, 99)].join(" "));
  page.showRuns(page.named("x3"), true);
  page.showRuns(page.named("x1"), false);
  expect(page.shown()).toBe([...many.slice(0, 99), "x3"].join(" "));
});

test("a second folder renames the runs, and every choice stays with its unit", async () => {
  const page = await open();
  page.add("logs", ["a1", "a2", "b"]);
  page.showRuns(page.named("a1"), false);
  page.runFilter.value = "^a";
  page.groupPattern.value = "^([^1-9])";
  page.graphOwner.value = "b (dump)";
  page.checkpointName.value = "b";
  page.pins.value = ["loss"];
  await settle();
  const steps = entries.length;
  page.add("more", ["a1", "b"]);
  expect(page.shown()).toBe("logs/a2 more/a1");
  expect([page.graphOwner, page.checkpointName, page.groupPattern, page.pins].map(String)).toEqual([
    "logs/b (dump)",
    "logs/b",
    "^[^/]*/([^1-9])",
    "loss",
  ]);
  const hash = await link();
  expect(entries).toHaveLength(steps);

  const copy = await open(hash);
  copy.add("more", ["a1", "b"]);
  copy.add("logs", ["a1", "a2", "b"]);
  expect(copy.shown()).toBe("more/a1 logs/a2");
});

test("Back to a choice from before the second folder, and a folder named like a run", async () => {
  const page = await open();
  page.add("logs", ["a", "b"]);
  page.showOnlyRuns(page.named("b"));
  await settle();
  page.showOnlyRuns(page.named("a"));
  page.add("a", ["."]);
  expect(page.shown()).toBe("logs/a");
  await back();
  expect(page.shown()).toBe("logs/b");
});

test.each([
  ['#v=1&shown=["only","logs/a","more/b"]', "logs/a more/b"],
  ['#v=1&shown=["except","logs/a"]', "logs/b more/a more/b"],
  ["#v=1&runs=^logs/", "logs/a logs/b"],
])("the released link %s keeps its meaning", async (hash, expected) => {
  const page = await open(hash);
  page.add("logs", ["a", "b"]);
  page.add("more", ["a", "b"]);
  expect(page.shown()).toBe(expected);
});

const KERAS = { labels: ["train", "validation"] };
const RESUMED = { folders: ["hf/runs/Aug22_host", "hf/runs/Aug23_host"] };

test.each([
  ['shown=["only","k/validation"]', "k/validation"],
  ['shown=["except","k/train"]', "k/validation hf a"],
  ['shown=["only","k"]', "k/train k/validation"],
  ['shown=["only","hf/runs/Aug22_host"]', "hf"],
  ['shown=["only","logs/hf/runs/Aug22_host"]', "hf"],
  ['shown=["except","hf/runs/Aug22_host"]', "k/train k/validation hf a"],
  ['shown=["except","hf/runs/Aug22_host","hf/runs/Aug23_host"]', "k/train k/validation a"],
  ["runs=Aug23|^a$", "hf a"],
  ["runs=a", "k/train k/validation a"],
  ["runs=^k$", "k/train k/validation"],
  ["runs=^(?!.*validation)", "k/train hf a"],
])("among trainings with parts and folders, %s shows %s", async (choice, expected) => {
  const page = await open(`#v=1&${choice}`);
  page.addTraining("logs", "k", KERAS);
  page.addTraining("logs", "hf", RESUMED);
  page.add("logs", ["a"]);
  expect(page.shown()).toBe(expected);
});

test("the first 100 trainings are shown, with all their parts in one colour", async () => {
  const page = await open();
  for (let i = 1; i <= 101; i++) page.addTraining("logs", `k${i}`, KERAS);
  expect(page.shown()).toMatch(/^k1\/train .* k100\/validation$/);
  const [train, validation, other] = page.shownRuns.value.map(page.colourOf);
  expect([validation === train, other === train]).toEqual([true, false]);
});

test("pieces take their training's ticks, have their own, and survive a second folder", async () => {
  const page = await open('#v=1&shown=["only","k/train"]&runs=train$');
  page.addTraining("logs", "k", KERAS);
  page.setSplit(page.whole("k"), "attempts");
  await settle();
  expect(page.shown()).toBe("k (attempt 1)/train k (attempt 2)/train");
  expect(new Set(page.shownRuns.value.map(page.colourOf)).size).toBe(2);
  page.showRuns(page.named("k (attempt 1)/train"), false);
  page.add("more", ["a"]);
  const hash = await link();
  expect(page.shown()).toBe("logs/k (attempt 2)/train");
  page.joinPieces(page.whole("logs/k"));
  expect(page.shown()).toBe("logs/k/train");

  const copy = await open(hash);
  copy.addTraining("logs", "k", KERAS);
  await settle();
  expect(copy.shown()).toBe("k (attempt 2)/train");
});

test("superseded points are drawn unless a link or a stored setting says not", async () => {
  expect((await open("#v=1")).showsSuperseded.value).toBe(true);
  expect((await open("#v=1&replaced=false")).showsSuperseded.value).toBe(false);
  stored = JSON.stringify({ version: 1, replaced: false });
  expect((await open()).showsSuperseded.value).toBe(false);
});

test("a link carries remembered settings, and defaults too against the reader's own", async () => {
  stored = JSON.stringify({ version: 1, smoothing: 0.6, clip: true });
  await open();
  const hash = await link();
  stored = JSON.stringify({ version: 1, smoothing: 0.9, centre: "median" });
  const { smoothing, clipsOutliers, bandCentre } = await open(hash);
  expect([smoothing.value, clipsOutliers.value, bandCentre.value]).toEqual([0.6, true, "mean"]);
  expect((await open("#v=1&log=true")).smoothing.value).toBe(0.9);
});

test("Back undoes a setting that has been remembered since, also after a reload", async () => {
  const first = await open();
  expect(await link()).toBe("");
  first.smoothing.value = 0.8;
  await settle();
  first.clipsOutliers.value = true;
  const { smoothing, clipsOutliers } = await reload();
  await back();
  expect([smoothing.value, clipsOutliers.value]).toEqual([0.8, false]);
  await back();
  expect([smoothing.value, clipsOutliers.value]).toEqual([0, false]);
});

test("a link names no other project's pins, and those stay remembered", async () => {
  stored = JSON.stringify({ version: 1, pins: ["secret", "loss"] });
  (await open()).add("logs", ["a"], ["loss", "lr"]);
  expect(new URLSearchParams(await link()).get("pins")).toBe('["loss"]');
  const hash = await link();

  const reloaded = await reload();
  expect(await link()).toBe(hash);
  expect(reloaded.pins.value).toEqual(["secret", "loss"]);

  const copy = await open(hash);
  expect(copy.pins.value).toEqual(["loss"]);
  copy.pins.value = ["lr"];
  expect(JSON.parse(stored).pins).toEqual(["secret", "lr"]);
});

test.each([
  ["a static page names purging at its default", null, "true"],
  ["a launched page leaves that to the flag of the next launch", { content: "{}" }, null],
])("%s", async (_, launchTag, spelled) => {
  vi.stubGlobal("document", { getElementById: () => null, querySelector: () => launchTag });
  await open("#v=1");
  const { launchedSetting } = await import("./launch.ts");
  const purge = launchedSetting("purge", undefined, true);
  expect(new URLSearchParams(await link()).get("purge")).toBe(spelled);
  purge.value = false;
  await back();
  expect(purge.value).toBe(true);
});
