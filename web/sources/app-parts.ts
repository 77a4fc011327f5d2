// The parts of the app that are fetched when they are first needed, by which time the host may be gone.
import { makeProblem, messageOf, ProblemError } from "../engine/problem.ts";
import { fromOwnHost } from "./waits.ts";

export function missingPart(): ProblemError {
  const message =
    `A part of Tensorloupe could not be loaded from ${location.host}. Check the connection, and ` +
    "that the server is running and does not ask you to sign in. If it still fails then, reload " +
    "the page.";
  return new ProblemError(makeProblem("no_engine", "", message));
}

/** Vite asks for each style sheet once, and takes no notice that it failed. */
const failedSheets = new Set<HTMLLinkElement>();
document.head.addEventListener(
  "error",
  ({ target }) => {
    if (target instanceof HTMLLinkElement && target.rel === "stylesheet") failedSheets.add(target);
  },
  true,
);

let repair: Promise<unknown> | undefined;

function fetchAgain(failed: HTMLLinkElement): Promise<unknown> {
  const link = failed.cloneNode() as HTMLLinkElement;
  failedSheets.delete(failed);
  failed.replaceWith(link);
  return new Promise((resolve, reject) => {
    link.onload = resolve;
    link.onerror = () => reject(missingPart());
  });
}

/** How the browsers and Vite word an import that could not be fetched. */
const FAILED_IMPORT = /imported module|module script|MIME type|Unable to preload/;

/** `load` makes a dynamic import. One that cannot be fetched is a `no_engine` problem. */
export async function loadPart<T>(load: () => Promise<T>): Promise<T> {
  if (failedSheets.size > 0) repair = Promise.all([...failedSheets].map(fetchAgain));
  if (repair) await fromOwnHost(repair);
  return fromOwnHost(load()).catch((error) => {
    throw FAILED_IMPORT.test(messageOf(error)) ? missingPart() : error;
  });
}

/** Waits for the message that a worker's script posts as it starts. */
export function untilStarted(worker: Worker): Promise<void> {
  return fromOwnHost(
    new Promise((resolve, reject) => {
      worker.addEventListener("message", () => resolve(), { once: true });
      worker.addEventListener("error", () => reject(missingPart()), { once: true });
    }),
  );
}
