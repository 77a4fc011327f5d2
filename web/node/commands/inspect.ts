import {
  counted,
  exactRange,
  formatBytes,
  formatCount,
  formatNumber,
  formatShape,
} from "../../engine/format.ts";
import type { Log } from "../../engine/joining/logs.ts";
import type { Unit } from "../../engine/unit.ts";
import { booleanOption, type Command } from "../command.ts";
import type { Loaded, Summarised } from "../load.ts";
import { table, writeJson, writeLines } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

type TagReport = {
  plugin: string;
  count: number;
  min?: number | string;
  max?: number | string;
  non_finite?: number;
};

async function inspectRun({ unit, name, is_text }: Log, purge: boolean) {
  const tags = new Map<string, TagReport>();
  for (const { tag, plugin, is_scalar, totals } of await unit.ask("run.totals", { purge })) {
    const { count, min, max, digits, non_finite } = totals;
    const range = min === null || max === null ? {} : exactRange(min, max, digits);
    tags.set(tag, { plugin, count, ...(is_scalar && { ...range, non_finite }) });
  }
  return { name, is_text, tags };
}

function inspectDump({ name, summary }: Summarised<"dump">) {
  const { executions, traces, alerts, mode, tensorflow_version, pytorch_version } = summary;
  return {
    name,
    executions,
    graph_execution_traces: traces,
    alerts,
    mode,
    tensorflow_version,
    ...(pytorch_version && { pytorch_version }),
  };
}

async function inspectCheckpoint({ name, summary, unit }: Summarised<"checkpoint">) {
  const { globals, ...extras } = await unit.ask("checkpoint.extras", {});
  const [values = {}, metadata = {}] = [extras.values, extras.metadata].map((list) =>
    Object.fromEntries(list.map(({ key, text }) => [key, text])),
  );
  const { tensors, bytes, elements, unreadable, shards, objects, place, progress } = summary;
  const latest = place.is_latest;
  return {
    name,
    format: unit.plan.format,
    tensors,
    bytes,
    elements,
    unreadable,
    shards,
    objects,
    latest,
    ...progress,
    looks_like_data: summary.looks_like_data,
    values,
    metadata,
    globals,
  };
}

function runLines({ name, is_text, tags }: Awaited<ReturnType<typeof inspectRun>>): string[] {
  const spell = (value: number | string = "") =>
    typeof value === "string" ? value : formatNumber(value);
  const rows = [...tags].map(([tag, { plugin, count, min, max, non_finite }]) => [
    ...[tag, plugin, formatCount(count), spell(min), spell(max)],
    non_finite ? formatCount(non_finite) : "",
  ]);
  const header = ["tag", "plugin", "points", "min", "max", "NaN or Inf"];
  const body = rows.length > 0 ? table([header, ...rows], "llrrrr") : [];
  return [`${is_text ? "Text log" : "Run"} ${name}: ${counted(rows.length, "tag")}`, ...body, ""];
}

function dumpLines(dump: ReturnType<typeof inspectDump>): string[] {
  const facts = [
    dump.tensorflow_version && `TensorFlow ${dump.tensorflow_version}`,
    dump.pytorch_version ? `PyTorch ${dump.pytorch_version}` : dump.mode,
    counted(dump.executions, "execution"),
    counted(dump.graph_execution_traces, "trace"),
    counted(dump.alerts, "alert"),
  ];
  return [`Dump ${dump.name}: ${facts.filter(Boolean).join(", ")}`, ""];
}

type CheckpointReport = Awaited<ReturnType<typeof inspectCheckpoint>>;

function checkpointLine(checkpoint: CheckpointReport): string {
  const facts = [
    checkpoint.epoch !== null && `epoch ${formatNumber(checkpoint.epoch)}`,
    checkpoint.step !== null && `step ${formatCount(checkpoint.step)}`,
    counted(checkpoint.tensors, "tensor"),
    counted(checkpoint.elements, "number"),
    `${formatBytes(checkpoint.bytes)} in ${counted(checkpoint.shards, "data file")}`,
    checkpoint.objects !== null && counted(checkpoint.objects, "object"),
    checkpoint.unreadable > 0 && `${formatCount(checkpoint.unreadable)} unreadable`,
    checkpoint.looks_like_data && "looks like data",
  ];
  const name = checkpoint.name + (checkpoint.latest ? " (latest)" : "");
  return `Checkpoint ${name}: ${facts.filter(Boolean).join(", ")}`;
}

async function tensorLines(checkpoint: Unit): Promise<string[]> {
  const rows = [["tensor", "dtype", "shape", "size"]];
  for (;;) {
    const page = await checkpoint.ask("checkpoint.tensors", { from: rows.length - 1 });
    if (page.length === 0) return table(rows, "lllr");
    for (const { path, dtype, shape, bytes } of page) {
      rows.push([path, dtype, formatShape(shape), formatBytes(bytes)]);
    }
  }
}

function extraLines({ values, metadata, globals }: CheckpointReport): string[] {
  const pairs = (title: string, all: Record<string, string>) =>
    Object.keys(all).length > 0 ? [title, ...table(Object.entries(all), "ll")] : [];
  const foreign = globals.filter(({ is_understood }) => !is_understood);
  return [
    ...pairs("Values", values),
    ...pairs("Metadata", metadata),
    ...(foreign.length > 0 ? ["Its pickle also names these, which were not run"] : []),
    ...foreign.map(({ name }) => `  ${name}`),
  ];
}

/** A checkpoint on its own has its tensors and values listed. */
async function checkpointLines(units: Unit[], reports: CheckpointReport[]): Promise<string[]> {
  const [only, second] = units;
  if (!only) return [];
  const tensors = second ? [] : [...(await tensorLines(only)), ...reports.flatMap(extraLines)];
  const caveat = "The tensors' bytes were not read. tensorloupe checkpoint verify checks them.";
  return [...reports.map(checkpointLine), ...tensors, caveat, ""];
}

async function inspect(loaded: Loaded, json: boolean, purge: boolean): Promise<void> {
  const runs: Awaited<ReturnType<typeof inspectRun>>[] = [];
  for (const log of loaded.logs) runs.push(await inspectRun(log, purge));
  const dumps = loaded.summarised("dump").map(inspectDump);
  const checkpoints = await Promise.all(loaded.summarised("checkpoint").map(inspectCheckpoint));
  const profiles = loaded
    .summarised("profile")
    .map(({ name, summary: { format, spans, memory_events } }) => ({
      name,
      format,
      spans,
      memory_events,
    }));
  if (!json) {
    const traces = profiles.flatMap(({ name, spans, memory_events }) => [
      `Profile ${name}: ${counted(spans, "span")}, ${counted(memory_events, "memory event")}`,
      "",
    ]);
    const last = await checkpointLines(loaded.checkpoints, checkpoints);
    return writeLines(
      [...runs.flatMap(runLines), ...dumps.flatMap(dumpLines), ...traces, ...last].slice(0, -1),
    );
  }
  const listOf = (areText: boolean) =>
    runs
      .filter(({ is_text }) => is_text === areText)
      .map(({ name, tags }) => ({ name, tags: Object.fromEntries(tags) }));
  return writeJson({
    runs: listOf(false),
    text_logs: listOf(true),
    dumps,
    checkpoints,
    ...(profiles.length > 0 && { profiles }),
    diagnostics: await loaded.problems(),
  });
}

export const command: Command = {
  operands: ["PATH"],
  options: { json: "flag", purge_orphaned_data: "text" },
  usage: [["inspect PATH [--json]", "Read every record and index, and summarise what is there."]],
  run(call) {
    const [path = ""] = call.operands;
    const purge = booleanOption(call, "purge_orphaned_data", true);
    const ifNone = "no run, dump or checkpoint was read.";
    return withUnits(
      {
        path,
        kinds: ["run", "dump", "checkpoint", "profile"],
        checked: ["model", "projector"],
        ifNone,
      },
      (loaded) => inspect(loaded, call.flag("json"), purge),
    );
  },
};
