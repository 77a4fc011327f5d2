// One instance of the module, which the site downloads in two parts: see scripts/split-engine.mjs.
import createCore, { type MainModule } from "#core";
import { makeProblem, messageOf, ProblemError } from "./problem.ts";

export type FetchRest = () => Promise<WebAssembly.Module>;

export type Instance = {
  core: MainModule;
  /** Sees to it that the query's code is there. It may be called again after a failure. */
  provideFor(query: string): Promise<void> | undefined;
};

export async function instantiate(
  compiled: WebAssembly.Module,
  fetchRest?: FetchRest,
): Promise<Instance> {
  let primary: WebAssembly.Exports = {};
  const core = await createCore({
    instantiateWasm(imports: WebAssembly.Imports, done: (made: WebAssembly.Instance) => void) {
      const made = new WebAssembly.Instance(compiled, imports);
      primary = made.exports;
      done(made);
    },
  });
  const [listed] = WebAssembly.Module.customSections(compiled, "queries");
  let only = listed && new Set(new TextDecoder().decode(listed).split(" "));

  async function addRest(): Promise<void> {
    try {
      if (!fetchRest) throw new Error("it has no address");
      await WebAssembly.instantiate(await fetchRest(), { primary });
      only = undefined;
    } catch (error) {
      const message = `A part of Tensorloupe could not be loaded (${messageOf(error)}). Check the connection, and try again.`;
      throw new ProblemError(makeProblem("no_engine", "", message));
    }
  }
  return { core, provideFor: (query) => (only && !only.has(query) ? addRest() : undefined) };
}
