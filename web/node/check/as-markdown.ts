import { counted } from "../../engine/format.ts";
import { likeProblems } from "../../engine/joining/summary-wording.ts";
import { describeProblem } from "../../engine/problem.ts";
import { printable } from "../terminal.ts";
import { type Passage, passagesOf, remarksOf } from "./passages.ts";
import type { Report } from "./report.ts";

function codeSpan(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = "`".repeat(longest + 1);
  return longest > 0 ? `${fence} ${text} ${fence}` : fence + text + fence;
}

/**
 * Ticket systems find links, mentions and emoji in the rendered text, where a backslash no longer
 * stops them. So every word that holds more than plain characters becomes a code span.
 */
function asText(text: string): string {
  const isPlain = (word: string) =>
    /^\(?([\p{L}\p{N}]+([-'/,]\p{L}+)*|[-+]?\d[\d,]*(\.\d+)?(e[-+]\d+)?)\)?[.,:;]?$/u.test(word);
  const spell = (word: string) => {
    if (isPlain(word)) return word;
    const [, stem = word, stop = ""] = /^(.+?)([.,:;]?)$/.exec(word) ?? [];
    return codeSpan(stem) + stop;
  };
  // A number and a full stop would begin a list.
  return printable(text)
    .trim()
    .replace(/\S+/g, spell)
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

function passageLines({ title, run, lead, facts, code }: Passage): string[] {
  const items = facts.flatMap(([label, lines]) =>
    lines.length === 1
      ? `- **${label}:** ${asText(lines.join())}`
      : [`- **${label}:**`, ...lines.map((line) => `  - ${asText(line)}`)],
  );
  const block = code.length > 0 ? ["```python", ...code, "```"].map((line) => `  ${line}`) : [];
  return [
    "",
    `### ${title} in ${codeSpan(printable(run))}`,
    "",
    asText(lead),
    ...(items.length > 0 ? ["", ...items, ...block] : []),
  ];
}

/** For a ticket or the summary of a CI job, where standard error is not seen. */
export function markdownLines(report: Report): string[] {
  const { summary, best, runCount, diagnostics } = report;
  const notices = likeProblems(diagnostics).map(
    ([first, ...rest]) =>
      `- ${asText(describeProblem(first))}${rest.length > 0 ? ` (${counted(rest.length, "more notice")} like it)` : ""}`,
  );
  return [
    `## ${summary.replace(/\.$/, "")}`,
    ...(best && runCount > 1
      ? ["", `**Best run** ${codeSpan(printable(best.run))}: ${asText(best.message)}`]
      : []),
    ...passagesOf(report).flatMap(passageLines),
    ...remarksOf(report).flatMap((line) => ["", asText(line)]),
    ...(notices.length > 0 ? ["", "### Damage and other notices", "", ...notices] : []),
  ];
}
