import type { Problem } from "#api";
import { formatCount } from "./format.ts";

/** How a query's problem reaches code that awaits it. */
export class ProblemError extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(describeProblem(problem));
    this.problem = problem;
  }
}

export function makeProblem(code: string, path: string, message: string, offset = 0): Problem {
  return { code, path, offset, message, count: 1 };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Turns whatever was thrown into a problem. */
export function problemOf(error: unknown, path = ""): Problem {
  if (!(error instanceof ProblemError)) return makeProblem("failed", path, messageOf(error));
  return { ...error.problem, path: error.problem.path || path };
}

export function unreadable(path: string, error: unknown, offset = 0): Problem {
  const place = offset > 0 ? ` beyond byte ${formatCount(offset)}` : "";
  const advice = "Check that it is still there and may be read, then open it again.";
  const cause = messageOf(error).replace(/\.$/, "");
  return makeProblem("unreadable", path, `cannot be read${place} (${cause}). ${advice}`, offset);
}

/** One line, the same in the page and in a terminal. */
export function describeProblem({ path, message, count }: Problem): string {
  const repeats = count > 1 ? ` (and ${formatCount(count - 1)} more like it)` : "";
  return `${path ? `${path}: ` : ""}${message}${repeats}`;
}
