import type { ChainLink, Digest, Origin, Why } from "#api";
import {
  capitalised,
  counted,
  formatCall,
  formatHealth,
  formatPlace,
  opLabel,
} from "../../engine/format.ts";
import { messageOf } from "../../engine/problem.ts";
import type { Command } from "../command.ts";
import type { Loaded } from "../load.ts";
import { table, writeJson, writeLines } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

function opJson({ op_type, op_name, place, value, health }: Digest) {
  const isTrace = value.list === "traces";
  return {
    op_type,
    op_name: op_name || null,
    file_path: place?.file_path ?? null,
    line: place?.line ?? null,
    function: place?.function ?? null,
    graph_execution_trace_index: isTrace ? value.index : null,
    execution_index: isTrace ? null : value.index,
    size: health.size,
    num_nan: health.nan,
    num_pos_inf: health.pos_inf,
    num_neg_inf: health.neg_inf,
  };
}

function whyJson(name: string, { verdict, origin, chain, others, harmless }: Why) {
  return {
    name,
    culprit: origin && verdict.outcome === "found" ? opJson(origin.digest) : null,
    ...verdict,
    cause: origin?.cause ?? null,
    call: origin?.call ? { number: origin.call.number, name: origin.call.name } : null,
    inputs: (origin?.inputs ?? []).map((input) => ({
      name: input.name,
      source: input.digest && opJson(input.digest),
    })),
    chain: chain.map(({ digest, ...link }) => ({ ...opJson(digest), ...link })),
    other_causes: others.map((other) => ({ ...opJson(other.origin), reason: other.reason })),
    harmless: harmless.map((item) => ({
      ...opJson(item.origin),
      absorbed_by: item.absorber && opJson(item.absorber),
    })),
  };
}

const opAt = (digest: Digest) =>
  [opLabel(digest), formatPlace(digest.place)].filter(Boolean).join(" at ");

const section = (title: string, lines: string[]) => (lines.length > 0 ? ["", title, ...lines] : []);

function originLines({ digest, call, context, inputs }: Origin): string[] {
  const { place } = digest;
  const where = [
    place && `${place.file_path}:${place.line}`,
    digest.op_name && `op ${digest.op_name}`,
    call && formatCall(call),
  ];
  const source = context.map(({ line, text }) => [
    line === place?.line ? ">" : "",
    `${line}`,
    text,
  ]);
  const healths = inputs.map(({ name, op_type, digest: input, is_indirect }) => [
    name,
    input && is_indirect ? `from ${opLabel(input)}` : op_type,
    input ? formatHealth(input.health) : "not recorded",
  ]);
  return [
    ...["", where.filter(Boolean).join(", "), ...table(source, "lrl")],
    ...section("Inputs:", table(healths, "lll")),
  ];
}

function linkRows({ digest, route, skipped_before, is_first_nan }: ChainLink): string[][] {
  const notes = [
    route === "variable" && "through a variable",
    route === "inferred" && "inferred",
    is_first_nan && "first NaN",
  ];
  const row = [opLabel(digest), formatPlace(digest.place), formatHealth(digest.health)];
  const gap = skipped_before > 0 ? [[`(${counted(skipped_before, "more op")})`]] : [];
  return [...gap, [...row, notes.filter(Boolean).join(", ")]];
}

function whyLines({ verdict, origin, chain, others, harmless }: Why): string[] {
  const indented = (lines: string[]) => lines.filter(Boolean).map((line) => `  ${line}`);
  const absorptions = harmless.map(
    (item) =>
      `${item.origin.health.faults} from ${opAt(item.origin)}, ` +
      (item.absorber ? `absorbed by ${opAt(item.absorber)}` : "which spreads no further"),
  );
  return [
    `${verdict.headline}.`,
    ...(verdict.reason ? [`${capitalised(verdict.reason)}.`] : []),
    ...(origin ? originLines(origin) : []),
    ...section("Remedy:", indented([verdict.remedy])),
    ...section("From there to the harm:", table(chain.flatMap(linkRows), "llll")),
    ...section(
      "Other causes:",
      indented(others.map((item) => `${opAt(item.origin)}: ${item.reason}`)),
    ),
    ...section("Harmless:", indented(absorptions)),
    ...["", `Confidence: ${verdict.confidence}.`, ...indented(verdict.caveats)],
    ...section("To see more, run again with:", indented(verdict.rerun.split("\n"))),
  ];
}

type Answer = { name: string; why: Why };

function answersOf({ dumps }: Loaded): Promise<Answer[]> {
  return Promise.all(
    dumps.map(async (dump) => ({ name: dump.plan.name, why: await dump.ask("dump.why", {}) })),
  );
}

function print(answers: Answer[], json: boolean): Promise<void> {
  if (json) return writeJson({ dumps: answers.map(({ name, why }) => whyJson(name, why)) });
  const title = (name: string) => (answers.length > 1 ? [`== ${name} ==`] : []);
  return writeLines(
    answers.flatMap(({ name, why }) => ["", ...title(name), ...whyLines(why)]).slice(1),
  );
}

export const command: Command = {
  name: "why",
  operands: ["PATH"],
  options: { json: "flag" },
  usage: [["why PATH [--json]", "Say where a dump's NaN or Inf began."]],
  async run({ operands: [path = ""], flag }) {
    const ifNone =
      "no debugger dump was read. 'tensorloupe check' says what went wrong from the curves alone.";
    const json = flag("json");
    let hasAnswered = false;
    const answerNothing = async (error: string) => {
      if (json && !hasAnswered) await writeJson({ dumps: [], error });
    };
    try {
      const status = await withUnits({ path, kinds: ["dump"], ifNone }, async (loaded) => {
        const answers = await answersOf(loaded);
        hasAnswered = true;
        await print(answers, json);
      });
      await answerNothing(`${path}: ${ifNone}`);
      return status;
    } catch (error) {
      await answerNothing(messageOf(error));
      throw error;
    }
  },
};
