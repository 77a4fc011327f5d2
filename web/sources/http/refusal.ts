// address.ts for the single file, whose policy allows no request.
import { makeProblem, ProblemError } from "../../engine/problem.ts";

export function folderAt(url: URL): never {
  const why =
    "cannot be fetched: the single file makes no requests. Download it and drop it here, or open " +
    "the address in a hosted Tensorloupe.";
  throw new ProblemError(makeProblem("failed", url.href, why));
}
