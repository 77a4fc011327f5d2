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

/** For what an engine was working on when it died. */
export function diedOf(cause: string, path = ""): Problem {
  const reason = cause.replace(/\.$/, "") || "no reason given";
  const message = `the worker that read this stopped (${reason}). It is left out until it is opened again.`;
  return makeProblem("worker_died", path, message);
}

/** For whatever else that engine held. */
export const INTERRUPTED = makeProblem(
  "interrupted",
  "",
  "its worker stopped while working on something else. Open it again.",
);

/**
 * Whether the WebAssembly was stopped in mid-call, after which its memory cannot be trusted: by a
 * trap, by a C++ exception that nothing caught, or by running out of the JavaScript stack.
 */
export function isTrap(error: unknown): boolean {
  if (error instanceof WebAssembly.RuntimeError) return true;
  if (Object.prototype.toString.call(error) === "[object WebAssembly.Exception]") return true;
  const mayBeOverflow = error instanceof Error && /^(Range|Internal)Error$/.test(error.name);
  return mayBeOverflow && /call stack|recursion/i.test(error.message);
}

/** Turns whatever was thrown into a problem. */
export function problemOf(error: unknown, path = ""): Problem {
  if (isTrap(error)) {
    return diedOf(error instanceof Error ? error.message : "out of memory, most likely", path);
  }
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
