// The words of a report, which a terminal and Markdown only lay out differently.
import { formatCount } from "../../engine/format.ts";
import { describeAlike, describeUnclear } from "../../engine/joining/bottlenecks.ts";
import { describeSetting, describeSiblings } from "../../engine/joining/config-difference.ts";
import { KIND_TITLES } from "../../engine/joining/explanation.ts";
import type { FindingReport } from "../../engine/joining/findings-report.ts";
import {
  describeUnjudged,
  describeUnlisted,
  describeUnread,
  ROUTINE,
  someNamed,
} from "../../engine/joining/summary-wording.ts";
import type { Report } from "./report.ts";

const MOST_SETTINGS = 8;

/** `facts` are labels, each with at least one line. `code` follows the last of them. */
export type Passage = {
  title: string;
  run: string;
  lead: string;
  facts: [string, string[]][];
  code: string[];
};

function configLines({ config_difference: difference }: FindingReport): string[] {
  if (!difference) return [];
  const more = difference.settings.length - MOST_SETTINGS;
  return [
    describeSiblings(difference),
    ...difference.settings.slice(0, MOST_SETTINGS).map(describeSetting),
    ...(more > 0 ? [`and ${formatCount(more)} more in --json`] : []),
  ];
}

function passageOf(finding: FindingReport, repeats: FindingReport[]): Passage {
  const { kind, level, run, message, checkpoint, dump, advice, recording } = finding;
  const facts = Object.entries({
    "What moved first": finding.first_signs ?? [],
    Also: finding.other_signs ?? [],
    Again: repeats.map((one) =>
      [one.message, ...(kind === "restart" ? (one.other_signs ?? []) : [])].join(" "),
    ),
    Config: configLines(finding),
    "Last good checkpoint": checkpoint ? [checkpoint.message] : [],
    "The dump's verdict": dump ? [`${dump.verdict}, in ${dump.name}.`] : [],
    "What to try": advice ? [advice] : [],
    "To find the op": recording ? [recording.text] : [],
  });
  return {
    title: `${level === "error" ? "Error" : "Warning"}: ${KIND_TITLES[kind]}`,
    run,
    lead: message,
    facts: facts.filter(([, lines]) => lines.length > 0),
    code: recording?.code.split("\n") ?? [],
  };
}

function profilePassages({ stragglers, bottlenecks }: NonNullable<Report["profiles"]>): Passage[] {
  return [
    ...stragglers.map(({ profile, message }) => ({
      title: "Straggler",
      run: profile,
      lead: message,
      facts: [],
      code: [],
    })),
    ...bottlenecks.map(({ profile, headline, evidence, advice, also_in: { length } }) => ({
      title: "Bottleneck",
      run: profile,
      lead: `${headline}.${length > 0 ? ` ${describeAlike(length)}` : ""}`,
      facts: Object.entries({ Evidence: evidence, "What to try": advice }),
      code: [],
    })),
  ];
}

/** The warnings of one kind in one run share a passage. */
export function passagesOf({ findings, profiles }: Report): Passage[] {
  const groups: [FindingReport, ...FindingReport[]][] = [];
  for (const one of findings) {
    const group = groups.at(-1);
    const [{ run, kind, level } = one] = group ?? [];
    if (group && run === one.run && kind === one.kind && level === "warning") group.push(one);
    else groups.push([one]);
  }
  return [
    ...groups.map(([first, ...repeats]) => passageOf(first, repeats)),
    ...(profiles ? profilePassages(profiles) : []),
  ];
}

export function remarksOf({ unlisted, unjudged, routine, unread, profiles }: Report): string[] {
  const unclear = profiles?.unclear.length ?? 0;
  return [
    unclear > 0 && `${describeUnclear(unclear)} 'tensorloupe profile' says why.`,
    unlisted > 0 && describeUnlisted(unlisted),
    unjudged.length > 0 && describeUnjudged(unjudged),
    routine.length > 0 &&
      `${ROUTINE} ${someNamed(routine.map(({ tag, run }) => `${tag} in ${run}`))}.`,
    unread.length > 0 && describeUnread(unread),
  ].filter((line) => line !== false);
}
