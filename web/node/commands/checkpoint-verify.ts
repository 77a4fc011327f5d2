import {
  describeHealth,
  describeScanned,
  isFault,
  scanCheckpoint,
} from "../../engine/checkpoint-health.ts";
import {
  capitalised,
  counted,
  exactRange,
  formatNumber,
  formatShape,
} from "../../engine/format.ts";
import {
  groupSeries,
  judgeSeries,
  noneHealthy,
  type Scanned,
} from "../../engine/joining/checkpoint-series.ts";
import {
  describeGrowth,
  FLAG_NAMES,
  firstToGrow,
  LAYER_FLAGS,
  layerTrends,
} from "../../engine/joining/layer-trends.ts";
import type { Call, Command } from "../command.ts";
import type { Loaded } from "../load.ts";
import { withProgressLine } from "../progress.ts";
import { table, writeJson, writeLines } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

function checkpointLines({ checkpoint, health }: Scanned<string>, listsAll: boolean): string[] {
  const spell = (value: number | null) => (value === null ? "" : formatNumber(value));
  const rows = health.tensors
    .filter(
      (tensor) =>
        listsAll || isFault(tensor) || ["unchecked", "bookkeeping"].includes(tensor.status),
    )
    .map((tensor) => [
      tensor.path,
      `${tensor.dtype} ${formatShape(tensor.shape)}`,
      tensor.digits?.min ?? spell(tensor.min),
      tensor.digits?.max ?? spell(tensor.max),
      spell(tensor.mean),
      describeScanned(tensor),
    ]);
  const zeros = health.counts.all_zero > 0 ? `; ${health.counts.all_zero} all zero` : "";
  const outcome = health.isFaulty ? "FAILED" : health.isHealthy ? "OK" : "INCOMPLETE";
  const header = ["tensor", "type", "min", "max", "mean", "finding"];
  return [
    `${checkpoint}: ${outcome}: ${describeHealth(health)}${zeros}`,
    ...(rows.length > 0 ? table([header, ...rows], "llrrrl") : []),
  ];
}

function layerLines(series: Scanned<string>[]): string[] {
  const trends = layerTrends(series.map(({ health }) => health));
  const growth = describeGrowth(
    trends,
    series.map(({ checkpoint }) => checkpoint),
  );
  const flagged = LAYER_FLAGS.flatMap((flag) => {
    const [first, ...others] = trends.filter(({ flags }) => flags.includes(flag));
    const more = others.length > 0 ? `, and ${counted(others.length, "more tensor")}` : "";
    return first ? `${capitalised(FLAG_NAMES[flag])}: ${first.path}${more}.` : [];
  });
  return growth ? [growth, ...flagged] : flagged;
}

function seriesLines(series: Scanned<string>[]): string[] {
  const judged = judgeSeries(series);
  const { firstBad, lastHealthy, faults } = judged;
  if (firstBad === null) return [];
  const rows = faults.map(({ tensor, checkpoint, lastGood }) => [
    tensor.path,
    checkpoint,
    lastGood ?? "none",
    describeScanned(tensor),
  ]);
  const healthy =
    lastHealthy === null ? noneHealthy(judged) : `The last healthy one is ${lastHealthy}`;
  return [
    "",
    `Of ${counted(series.length, "checkpoint")}, the first bad one is ${firstBad}. ${healthy}.`,
    ...(rows.length > 0
      ? table([["tensor", "first bad", "last good", "finding"], ...rows], "llll")
      : []),
  ];
}

function seriesJson(series: Scanned<string>[]) {
  const { firstBad, lastHealthy, faults } = judgeSeries(series);
  const trends = layerTrends(series.map(({ health }) => health));
  const grown = firstToGrow(trends);
  return {
    checkpoints: series.map(({ checkpoint }) => checkpoint),
    first_bad: firstBad,
    last_healthy: lastHealthy,
    tensors: faults.map(({ tensor: { key, path, status }, checkpoint, lastGood }) => ({
      key,
      path,
      status,
      first_bad: checkpoint,
      last_good: lastGood,
    })),
    first_to_grow: grown
      ? { path: grown.path, checkpoint: series[grown.grewAt ?? 0]?.checkpoint }
      : null,
    flagged: trends.flatMap(({ path, flags }) => (flags.length > 0 ? { path, flags } : [])),
  };
}

async function verify(loaded: Loaded, call: Call): Promise<number> {
  const all: Scanned<string>[][] = [];
  const found = loaded.summarised("checkpoint");
  // NaN is common in data. To name an input that holds nothing else is to ask about it.
  const hasModel = found.some(({ summary }) => !summary.looks_like_data);
  const skipped = found.filter(({ summary }) => hasModel && summary.looks_like_data);
  for (const members of groupSeries(found.filter((one) => !skipped.includes(one)))) {
    const series: Scanned<string>[] = [];
    for (const { unit, name: checkpoint } of members) {
      const health = await withProgressLine(checkpoint, (onProgress) =>
        scanCheckpoint(unit, { onProgress }),
      );
      series.push({ checkpoint, health });
      if (!call.flag("json"))
        await writeLines(checkpointLines({ checkpoint, health }, call.flag("all")));
    }
    if (!call.flag("json") && series.length > 1)
      await writeLines([...seriesLines(series), ...layerLines(series)]);
    all.push(series);
  }
  if (!call.flag("json")) {
    await writeLines(
      skipped.map(({ name }) => `${name}: NOT CHECKED: it looks like data. Name it to check it.`),
    );
  }
  const diagnostics = await loaded.problems();
  // A checkpoint whose index is lost or beyond repair has no scan that could fail.
  const isAnyLost = loaded.lost.includes("checkpoint");
  const ok = !isAnyLost && all.flat().every(({ health }) => health.isHealthy);
  if (call.flag("json")) {
    await writeJson({
      ok,
      checkpoints: all.flat().map(({ checkpoint, health }) => ({
        name: checkpoint,
        ok: health.isHealthy,
        counts: health.counts,
        tensors: health.tensors.map(({ digits, item, ...tensor }) => ({
          ...tensor,
          ...exactRange(tensor.min, tensor.max, digits),
        })),
      })),
      series: all.filter((series) => series.length > 1).map(seriesJson),
      skipped: skipped.map(({ name }) => name),
      diagnostics,
    });
  }
  return ok ? 0 : 1;
}

export const command: Command = {
  operands: ["PREFIX"],
  options: { json: "flag", all: "flag" },
  usage: [
    [
      "checkpoint verify PREFIX [--all] [--json]",
      "Check checksums and look for NaN and Inf; exit 1 on either. A folder checks all in it.",
    ],
  ],
  run(call) {
    const [path = ""] = call.operands;
    const ifNone = "no checkpoint was read.";
    return withUnits({ path, kinds: ["checkpoint"], ifNone, joinsTrainerFolders: true }, (loaded) =>
      verify(loaded, call),
    );
  },
};
