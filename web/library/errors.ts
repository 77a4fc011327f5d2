import { ProblemError } from "../engine/problem.ts";
import { TensorloupeError } from "./public/error.ts";

const MOST_EXAMPLES = 8;

/** Lets no internal class of error reach the caller. */
export async function outward<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    const { code, path, offset } = error.problem;
    throw new TensorloupeError(code, error.message, path, offset);
  }
}

export function someOf(names: string[]): string {
  const quoted = names.slice(0, MOST_EXAMPLES).map((name) => `'${name}'`);
  return quoted.join(", ") + (names.length > MOST_EXAMPLES ? ", ..." : "");
}

export function notFound(noun: string, name: string, known: Iterable<string>): never {
  const others = someOf([...known]);
  const advice = others ? ` Known: ${others}.` : "";
  throw new TensorloupeError("not_found", `There is no ${noun} '${name}'.${advice}`);
}
