import type { ChainLink, Digest, Origin, Why } from "#api";
import {
  capitalised,
  formatHarmless,
  formatHealth,
  formatPlace,
  formatWay,
  formatWhen,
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

function culpritJson({ digest, cause, is_gradient, forward, role, part }: Origin) {
  return {
    ...opJson(digest),
    // The call of a backward function stands for ops that are not on record.
    ...(cause === "untraced" && forward && { op_type: forward.op_type, op_name: forward.op_name }),
    is_gradient,
    gradient_of: forward && opJson(forward),
    part: role === "none" || role === "loading" ? null : { role, name: part || null },
  };
}

function whyJson(name: string, { verdict, origin, chain, others, harmless }: Why) {
  return {
    name,
    culprit: origin && verdict.outcome === "found" ? culpritJson(origin) : null,
    ...verdict,
    cause: origin?.cause ?? null,
    phase: origin && origin.phase !== "unknown" ? origin.phase : null,
    step: origin?.step ?? null,
    growth: origin?.growth ?? null,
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
      is_skipped: item.is_skipped,
    })),
  };
}

const opAt = (digest: Digest) =>
  [opLabel(digest), formatPlace(digest.place)].filter(Boolean).join(" at ");

const section = (title: string, lines: string[]) => (lines.length > 0 ? ["", title, ...lines] : []);

function originLines(origin: Origin): string[] {
  const { digest, context, inputs } = origin;
  const { place } = digest;
  const where = [
    place && `${place.file_path}:${place.line}`,
    digest.value.list === "traces" && `op ${digest.op_name}`,
    formatWhen(origin),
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

function linkRow(link: ChainLink): string[] {
  const { digest, part, is_first_nan } = link;
  const notes = [...formatWay(link), ...(is_first_nan ? ["first NaN"] : [])];
  return [
    opLabel(digest),
    formatPlace(digest.place),
    part,
    formatHealth(digest.health),
    notes.join(", "),
  ];
}

function whyLines({ verdict, origin, chain, others, harmless }: Why): string[] {
  const indented = (lines: string[]) => lines.filter(Boolean).map((line) => `  ${line}`);
  const absorptions = harmless.map(
    (item) =>
      `${item.origin.health.faults} from ${opAt(item.origin)}, ` +
      (item.absorber ? `absorbed by ${opAt(item.absorber)}` : formatHarmless(item)),
  );
  return [
    `${verdict.headline}.`,
    ...(verdict.reason ? [`${capitalised(verdict.reason)}.`] : []),
    ...(verdict.harm ? [verdict.harm] : []),
    ...(origin ? originLines(origin) : []),
    ...section("Remedy:", indented([verdict.remedy])),
    ...section("From there to the harm:", table(chain.map(linkRow), "lllll")),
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

/** Of several processes, the one in which the NaN began comes first. */
async function answersOf({ dumps }: Loaded): Promise<Answer[]> {
  const answers = await Promise.all(
    dumps.map(async (dump) => ({ name: dump.plan.name, why: await dump.ask("dump.why", {}) })),
  );
  const isFound = ({ why }: Answer) => Number(why.verdict.outcome === "found");
  return answers.toSorted((a, b) => isFound(b) - isFound(a));
}

function print(answers: Answer[], json: boolean): Promise<void> {
  if (json) return writeJson({ dumps: answers.map(({ name, why }) => whyJson(name, why)) });
  const title = (name: string) => (answers.length > 1 ? [`== ${name} ==`] : []);
  return writeLines(
    answers.flatMap(({ name, why }) => ["", ...title(name), ...whyLines(why)]).slice(1),
  );
}

export const command: Command = {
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
