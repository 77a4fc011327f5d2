// The view that a saved page opens on. The address also holds what was chosen in units that are not
// being saved, and in other projects. So the view is built up from nothing: a name is carried over
// only by a rule here, and only if what it says can be found in the saved units.
import { groupTrials, metricsOf } from "../engine/joining/trials.ts";
import { wholeView } from "../state/address.ts";
import { OFF_X_AXIS, soundPartOf } from "../state/chart-arrangement.ts";
import { checkpointNamed, chosenCheckpoint } from "../state/checkpoint-link.ts";
import { ownerKey } from "../state/graph-link.ts";
import { configOfTraining, hparamsByRun, trialTrainings } from "../state/hparams.ts";
import { launch } from "../state/launch.ts";
import { launchedFiles } from "../state/launcher-link.ts";
import { ownSampling } from "../state/pool.ts";
import { baselineProfile, currentProfile } from "../state/profiles.ts";
import { shownRuns } from "../state/run-choice.ts";
import { givenColours, givenNames, groupKey, runKey } from "../state/run-looks.ts";
import { purge } from "../state/settings.ts";
import { splits } from "../state/splits.ts";
import { readSettings } from "../state/storage.ts";
import { endingOf, prefixOf } from "../state/tag-groups.ts";
import { type Named, type OpenRun, runs, unitIdOf } from "../state/units.ts";
import { currentDump } from "../views/debugger/session.ts";
import { currentOwner as graphOwner } from "../views/graph/settings.ts";
import { currentOwner as memoryOwner } from "../views/memory/owners.ts";
import { stepNameOf } from "../views/memory/settings.ts";
import { choiceNamed, sources } from "../views/projector/choices.ts";
import { chosenTraining, comparedTraining } from "../views/runs/choice.ts";
import { configRows, matchesSearch } from "../views/runs/config-rows.ts";
import { layoutGroups } from "../views/scalars/charts.ts";
import { runGroups } from "../views/scalars/run-groups.ts";
import { TITLES } from "../views/scalars/sections.ts";
import { isSpelledFrom, respelled, wordsOf } from "./save-filters.ts";
import { currentView } from "./views.ts";

/**
 * These say how to draw, and nothing of any unit. "reload_interval", "max_reload_threads" and
 * "example" do not apply to a saved page.
 */
const SETTINGS = [
  ["v", "smoothing", "log", "clip", "replaced", "superseded_media", "centre", "band", "link"],
  ["pairs", "palette", "shortest", "heat", "heat_scale"],
  ["histograms_mode", "histograms_clip", "text_display", "meshes_display", "pr_threshold"],
  ["images_size", "images_brightness", "images_contrast"],
  ["hp_plot", "hp_colour", "hp_differing", "training_pane"],
  ["checkpoint_panel", "empty_objects", "health_show", "compare_show", "compare_sort"],
  ["layers_figure", "layers_sort"],
  ["graph_colour", "graph_trace", "graph_simplify", "memory_list", "memory_by"],
  ["profile_place", "profile_order"],
  ["projection", "components", "unit_length", "point_labels", "sprites", "distance"],
  ["projection_method", "umap_neighbours", "perplexity"],
].flat();

/** Steps of runs. */
const STEPS = [
  ["histograms_steps", "images_step", "audio_step", "text_step"],
  ["meshes_step", "tensors_step", "pr_step"],
].flat();

/** The address as it is, and the view that is built from it. */
class Draft {
  readonly saved = new URLSearchParams();
  readonly runs: OpenRun[];
  readonly #now = wholeView();
  readonly #ids: ReadonlySet<number>;

  constructor(units: Named<unknown>[]) {
    this.#ids = new Set(units.map(({ id }) => id));
    this.runs = runs.value.filter((run) => this.holds(run));
    // The address lacks the settings of views that have not been opened yet.
    for (const [name, value] of Object.entries(readSettings()))
      if (!this.#now.has(name))
        this.#now.set(name, typeof value === "string" ? value : JSON.stringify(value));
  }

  holds<Unit extends { id: number }>(unit: Unit | undefined): unit is Unit {
    return unit !== undefined && this.#ids.has(unitIdOf(unit));
  }

  text(name: string): string {
    return this.#now.get(name) ?? "";
  }

  /** A link may hold anything, so the items are yet to be checked. */
  list(name: string): unknown[] {
    try {
      const value = JSON.parse(this.text(name));
      return Array.isArray(value) ? value : [];
    } catch {
      return [];
    }
  }

  set(name: string, value: string | unknown[]): void {
    if (value.length > 0)
      this.saved.set(name, typeof value === "string" ? value : JSON.stringify(value));
  }

  keep(...names: string[]): void {
    for (const name of names) this.set(name, this.text(name));
  }

  /** Asks only if the name is in the address. What cannot be checked is dropped. */
  async keepIf(name: string, isKnown: (text: string) => unknown): Promise<void> {
    const text = this.text(name);
    if (text && (await (async () => isKnown(text))().catch(() => false))) this.keep(name);
  }

  /** For a search, of which `finds` is given each word. */
  keepSearch(name: string, finds: (word: string) => Promise<boolean>): Promise<void> {
    return this.keepIf(name, async (text) =>
      (await Promise.all(wordsOf(text).map(finds))).every(Boolean),
    );
  }

  /**
   * Names the unit that a view is on, since the saved page might pick another. Returns whether the
   * rest of that view's names can be about it.
   */
  setSubject(name: string, subject: string): boolean {
    this.set(name, subject);
    return ["", subject].includes(this.text(name));
  }
}

const isTexts = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === "string");

/** The kind and the name in a key such as "tag:loss". */
const partsOf = (key: unknown) => (/^(\w+):(.*)$/s.exec(String(key)) ?? []).slice(1);

/** The sampling of the saved runs, which must be the same for all. */
function samplingOf(saved: OpenRun[]): string {
  const launched = launch?.samples_per_plugin ?? "";
  const all = new Set(saved.map(({ files }) => (files === launchedFiles ? launched : ownSampling)));
  if (all.size > 1) {
    throw new Error(
      "the launcher's runs and the dropped ones are sampled differently, and one file can show " +
        "only one of the two. Save them apart",
    );
  }
  return [...all].join("");
}

function addRunChoice(draft: Draft): void {
  const split = splits.value.filter(({ training }) => draft.holds(training));
  draft.set(
    "split",
    split.map(({ training, by }) => `${by}:${training.name}`),
  );
  const names = draft.runs.map(({ name }) => name);
  const shown = shownRuns.value.filter((run) => draft.holds(run)).map(({ name }) => name);
  if (shown.length === 0) return;
  draft.set("shown", ["only", ...shown]);
  draft.set("runs", respelled(draft.text("runs"), names));
}

/** The sections of charts that the programs of these runs laid out. */
async function layoutOf(saved: OpenRun[]) {
  const layouts = saved.flatMap(({ unit, summary }) =>
    summary.tags
      .filter(({ plugin }) => plugin === "custom_scalars")
      .map(({ series }) => unit.ask("run.chart_layout", { series }).catch(() => [])),
  );
  return layoutGroups((await Promise.all(layouts)).flat());
}

/** Keeps those of which the saved runs have every metric, and the baseline if it needs one. */
async function addFormulas(draft: Draft): Promise<string[]> {
  const known = [
    ...new Set(draft.runs.flatMap(({ summary }) => summary.tags.map((t) => t.metric))),
  ];
  await draft.keepIf("baseline", (name) => draft.runs.some((run) => run.training.name === name));
  const kept: string[] = [];
  for (const formula of draft.list("derived").map(String)) {
    const check = await draft.runs[0]?.unit.ask("formula.check", { formula, known });
    const lacksBaseline = check?.baseline_metrics.length && !draft.saved.has("baseline");
    if (known.length > 0 && check && !check.mistake && !lacksBaseline) kept.push(formula);
  }
  draft.set("derived", kept);
  return kept;
}

async function addCharts(draft: Draft): Promise<void> {
  const tags = new Set(draft.runs.flatMap(({ summary }) => summary.tags.map(({ tag }) => tag)));
  const isTag = (tag: unknown) => typeof tag === "string" && tags.has(tag);
  draft.set("tags", respelled(draft.text("tags"), tags));
  // Even if there are none, or the reader's own pins would take their place.
  draft.saved.set("pins", JSON.stringify(draft.list("pins").filter(isTag)));
  const combinations = draft.list("combined").map((all) => (isTexts(all) ? all.filter(isTag) : []));
  const keptCombinations = combinations.filter((members) => members.length > 0);
  draft.set("combined", keptCombinations);

  const layout = await layoutOf(draft.runs);
  const ownKeys = new Set([
    ...layout.flatMap(({ charts }) => charts.map(({ key }) => key)),
    ...draft.runs.flatMap(({ summary }) => summary.tags.map(({ pair }) => `pair:${pair}`)),
    ...(await addFormulas(draft)).map((formula) => `derived:${formula}`),
  ]);
  /** Empty for a chart that the saved page lacks. */
  function savedKey(key: string): string {
    const [kind, name] = partsOf(key);
    if (ownKeys.has(key)) return key;
    if (kind !== "combined") return (kind === "tag" || kind === "pin") && isTag(name) ? key : "";
    const position = keptCombinations.indexOf(combinations[Number(name)] ?? []);
    return position < 0 ? "" : `combined:${position}`;
  }
  const full = savedKey(draft.text("full"));
  draft.set("full", full);

  const titles = new Set<unknown>([
    ...Object.values(TITLES),
    ...layout.map(({ title }) => title),
    ...[...tags].flatMap((tag) => [prefixOf(tag), endingOf(tag)]),
  ]);
  await draft.keepIf("heat_tags", (name) => name === "*" || titles.has(name));
  await draft.keepIf("heat_run", (name) => draft.runs.some((run) => run.name === name));
  draft.set(
    "folded",
    draft.list("folded").filter((title) => titles.has(title)),
  );

  // Limits, zooms and marks are places on the x axis.
  const isAxis = (x: string) =>
    ["", "step", "relative", "wall"].includes(x) || isTag(partsOf(x)[1]);
  const arrangements = draft.list("charts").flatMap((item) => {
    const [key, fields] = Array.isArray(item) ? item : [];
    const own = soundPartOf(fields);
    const isKept = isAxis(own.x ?? draft.text("x"));
    return savedKey(key)
      ? [[savedKey(key), isKept ? own : { ...own, ...OFF_X_AXIS, x: undefined }]]
      : [];
  });
  draft.set("charts", arrangements);
  if (!isAxis(draft.text("x"))) return;
  draft.keep("x");
  const isFullLost = draft.text("full") !== "" && full === "";
  const zooms = draft.list("zoom").flatMap((zoom) => {
    const [key, from, to] = Array.isArray(zoom) ? zoom : [];
    const [kind, unit = ""] = partsOf(key);
    const isLinked = key === "" || (kind === "unit" && (unit === "slower" || isAxis(unit)));
    const isKept = isLinked ? !isFullLost : savedKey(key) !== "";
    return isKept ? [[isLinked ? key : savedKey(key), Number(from), Number(to)]] : [];
  });
  draft.set("zoom", zooms);
  // A mark points out what happened in one of the drawn runs, and does not say in which.
  if (!isFullLost && shownRuns.value.every((run) => draft.holds(run))) draft.keep("mark");
}

function addConfigs(draft: Draft): void {
  const shown = [chosenTraining.value, comparedTraining.value].filter((one) => draft.holds(one));
  if (!draft.holds(chosenTraining.value)) return;
  for (const name of ["training", "config_compare"])
    if (shown.some((one) => one.name === draft.text(name))) draft.keep(name);
  const rows = configRows(shown.flatMap((one) => configOfTraining(one)?.settings ?? []));
  if (rows.some((row) => matchesSearch(row, draft.text("config_search"))))
    draft.keep("config_search");
}

function addTrials(draft: Draft): void {
  const ids = new Set(draft.runs.map(({ training }) => training.id));
  const trials = groupTrials(trialTrainings.value.filter(({ id }) => ids.has(id)));
  const values = trials.flatMap(({ hparams }) => [...hparams.values()]);
  const hparams = new Set(values.map(({ key }) => key));
  const metrics = new Set(trials.flatMap((trial) => [...metricsOf(trial).keys()]));
  const isMetric = (name: unknown) => typeof name === "string" && metrics.has(name);
  function isColumn(key: unknown): boolean {
    const [kind, name = ""] = partsOf(key);
    return key === "name" || (kind === "hp" ? hparams.has(name) : isMetric(name));
  }
  const pairs = (name: string) => draft.list(name).filter(isTexts);
  for (const name of ["hp_x", "hp_y", "hp_sort"])
    if (isColumn(draft.text(name).replace(/^-/, ""))) draft.keep(name);
  for (const [name, isKnown] of [
    ["hp_metrics", isMetric],
    ["hp_axes", isColumn],
  ] as const) {
    if (draft.text(name) === "[]") draft.keep(name);
    else draft.set(name, draft.list(name).filter(isKnown));
  }
  draft.set(
    "hp_goals",
    pairs("hp_goals").filter(([metric]) => isMetric(metric)),
  );
  draft.set(
    "hp_scales",
    pairs("hp_scales").filter(([key]) => isColumn(key)),
  );

  const texts = [...values.map(({ text }) => text), ...trials.map(({ name }) => name)];
  const isHarmless = (alternative: string) =>
    /^[-+<>=.\de\s]*$/i.test(alternative) ||
    isSpelledFrom(alternative.trim().replaceAll('"', ""), texts);
  const conditions = pairs("hp_filters").flatMap(([key, condition = ""]) => {
    const [, negation, rest = ""] = /^(\s*!)?(.*)$/s.exec(condition) ?? [];
    const alternatives = rest.split(",").filter(isHarmless).join(",");
    return isColumn(key) && alternatives ? [[key, (negation ?? "") + alternatives]] : [];
  });
  draft.set("hp_filters", conditions);

  const group = draft.text("group");
  const names = draft.runs.map(({ name }) => name);
  if (group === "pattern" && isSpelledFrom(draft.text("group_pattern"), names))
    draft.keep("group", "group_pattern");
  if (group === "setting" || hparams.has(partsOf(group)[1] ?? "")) draft.keep("group");
}

/** After the grouping, since a group's name says what its runs have in common. */
function addLooks(draft: Draft): void {
  const groups = draft.saved.has("group") ? runGroups.value : null;
  const keys = new Set(
    draft.runs.flatMap(({ id, training }) => {
      const group = groups?.get(id);
      return [runKey(training), runKey(training.whole ?? training), group && groupKey(group)];
    }),
  );
  draft.set(
    "names",
    [...givenNames.all].filter(([key]) => keys.has(key)),
  );
  draft.set(
    "colours",
    [...givenColours.all].filter(([key]) => keys.has(key)),
  );
  const hparam = draft.text("colour_runs");
  if (draft.runs.some(({ id }) => hparamsByRun.value.get(id)?.has(hparam)))
    draft.keep("colour_runs");
}

function addDump(draft: Draft): void {
  const dump = currentDump.value;
  if (draft.holds(dump) && draft.setSubject("dump", dump.name)) draft.keep("pane", "record");
}

async function addCheckpoint(draft: Draft): Promise<void> {
  const checkpoint = chosenCheckpoint.value;
  if (!draft.holds(checkpoint)) return;
  const { name, unit } = checkpoint;
  draft.setSubject("checkpoint", name);
  await draft.keepIf("object", (id) => unit.ask("tree.item", { id }));
  await draft.keepIf("compare_with", (baseline) => draft.holds(checkpointNamed(baseline)));
  const finds = async (search: string) =>
    (await unit.ask("tree.rows", { filter: { search, shows_empty: true } })).tensors > 0;
  for (const search of ["object_search", "health_filter", "compare_filter", "layers_filter"])
    await draft.keepSearch(search, finds);
}

async function addGraph(draft: Draft): Promise<void> {
  const owner = graphOwner.value;
  if (!draft.holds(owner)) return;
  draft.setSubject("graph_of", ownerKey(owner));
  const place = ["graph", "graph_functions", "graph_top", "graph_toggled", "node"];
  if ([...place, "graph_step", "graph_search"].every((name) => draft.text(name) === "")) return;
  const { unit } = owner;
  await draft.keepIf("graph", async (graph) =>
    (await unit.ask("graph.list", {})).some(({ name }) => name === graph),
  );
  const functions = draft.list("graph_functions").map(String);
  const of = {
    graph: draft.saved.get("graph") ?? "",
    function: functions.at(-1) ?? "",
    simplifies: draft.text("graph_simplify") !== "false",
  };
  const toggled = draft.list("graph_toggled").map(String);
  const request = { of, toggled, selected: draft.text("node"), step: draft.text("graph_step") };
  const scene = await unit.ask("graph.scene", request).catch(() => null);
  if (!scene) return;
  draft.keep(scene.function_label ? "graph_functions" : "graph_top");
  if (scene.selected !== null) draft.keep("node");
  draft.set("graph_toggled", scene.toggled);
  await draft.keepIf("graph_step", (step) => scene.steps.includes(step));
  const finds = async (text: string) => (await unit.ask("graph.search", { of, text })).total > 0;
  await draft.keepSearch("graph_search", finds);
}

async function addMemory(draft: Draft): Promise<void> {
  const owner = memoryOwner.value;
  if (!draft.holds(owner) || !draft.setSubject("memory_of", owner.name)) return;
  draft.keep("memory_batch", "memory_budget", "memory_at", "memory_zoom");
  const { unit } = owner;
  if (unit.plan.kind === "profile") {
    return draft.keepIf("memory_device", async (device) =>
      (await unit.ask("profile.memory", {})).devices.some(({ name }) => name === device),
    );
  }
  async function shownStep() {
    const choices = (await unit.ask("memory.choices", {})).filter(({ is_empty }) => !is_empty);
    const named = choices.find((choice) => stepNameOf(choice) === draft.text("memory_step"));
    const { origin, series } = named ?? choices[0] ?? {};
    return { isNamed: named !== undefined, source: { origin, series, batch: 1 } };
  }
  async function shownDevice() {
    const { source } = await shownStep();
    const { devices, worst_device } = await unit.ask("memory.step", source);
    const named = devices.findIndex(({ name }) => name === draft.text("memory_device"));
    return { source, isNamed: named >= 0, device: named < 0 ? worst_device : named };
  }
  await draft.keepIf("memory_step", async () => (await shownStep()).isNamed);
  await draft.keepIf("memory_device", async () => (await shownDevice()).isNamed);
  await draft.keepIf("memory_scope", async (scope) => {
    const { source, device } = await shownDevice();
    const time_us = JSON.parse(draft.text("memory_at") || "null");
    return (await unit.ask("memory.instant", { source, at: { device, time_us, scope } })).listed;
  });
}

async function addProfile(draft: Draft): Promise<void> {
  const profile = currentProfile.value;
  if (!draft.holds(profile) || !draft.setSubject("profile", profile.name)) return;
  draft.keep("profile_zoom", "profile_range", "profile_span");
  if (draft.holds(baselineProfile.value)) draft.keep("profile_against");
  await draft.keepIf(
    "profile_search",
    async (search) => (await profile.unit.ask("profile.ops", { search })).listed,
  );
}

async function addEmbedding(draft: Draft): Promise<void> {
  const all = sources.value;
  const source = all.find(({ name }) => name === draft.text("embeddings")) ?? all[0];
  if (!source || !draft.holds(source.open) || !draft.setSubject("embeddings", source.name)) return;
  const choices = await source.choices().catch(() => []);
  const named = choiceNamed(choices, draft.text("embedding"));
  const choice = named ?? choices.toSorted((a, b) => b.merit - a.merit)[0];
  if (named) draft.keep("embedding");
  if (choice && "owner" in choice.points && draft.holds(choice.points.owner)) draft.keep("point");
  const path = choice?.config?.embedding.labels;
  let labels: Promise<string> | undefined;
  async function isInLabels(word: string): Promise<boolean> {
    if (/^(-|#?\d+)$/.test(word)) return true;
    labels ??= path ? source?.open.files.read(path).then((file) => file.text()) : undefined;
    return isSpelledFrom(word, [(await labels) ?? "", "label"]);
  }
  for (const name of ["colour_by", "label_by", "point_search"])
    await draft.keepIf(name, isInLabels);
}

/** As an address's fragment. Rejects if one view cannot show these units as they are shown now. */
export async function viewOfUnits(units: Named<unknown>[]): Promise<string> {
  const draft = new Draft(units);
  draft.keep(...SETTINGS);
  draft.set("view", currentView.value?.name ?? "");
  // The launcher's flags are not in the address.
  draft.set("purge", String(purge.value));
  draft.set("samples_per_plugin", samplingOf(draft.runs));
  const isLaunched = units.some(({ files }) => files === launchedFiles);
  draft.set(
    "window_title",
    draft.text("window_title") || (isLaunched && launch?.window_title) || "",
  );
  if (draft.runs.length > 0) {
    draft.keep(...STEPS);
    for (const add of [addRunChoice, addCharts, addTrials, addLooks, addConfigs]) await add(draft);
  }
  for (const add of [addDump, addCheckpoint, addGraph, addMemory, addProfile, addEmbedding])
    await add(draft);
  return draft.saved.toString();
}
