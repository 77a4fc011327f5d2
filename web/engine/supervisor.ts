// Replaces an engine when it dies, so that a death costs only the units that it held.
import type { Problem, UnitPlan } from "#api";
import type { Backend } from "./backend.ts";
import { diedOf, INTERRUPTED, ProblemError, problemOf } from "./problem.ts";
import { invoke, proxyOf } from "./rpc.ts";

/**
 * Starts one engine. `onDeath` is for a death that no call reports, as when a worker ends. `dead`
 * aborts after a death of either kind, so that what is left of the engine can be freed.
 */
export type StartEngine<Locator> = (
  onDeath: (cause: string) => void,
  dead: AbortSignal,
) => Promise<Backend<Locator>>;

type Method = keyof Backend<unknown>;
type Call = { unit: number; reject(error: unknown): void };
type Engine<Locator> = {
  backend: Promise<Backend<Locator>>;
  calls: Set<Call>;
  dead: AbortController;
};

/** `id` is the engine's own for the unit. `loss` says why it is gone. */
type Placement<Locator> = { engine: Engine<Locator>; id: number; name: string; loss?: Problem };

/** Which argument of a method is its unit. */
const UNIT_AT: Partial<Record<Method, number>> = {
  ask: 1,
  extend: 0,
  read: 0,
  preview: 0,
  stop: 0,
  close: 0,
};

class Supervisor<Locator> {
  readonly #start: StartEngine<Locator>;
  readonly #onDeath: () => void;
  /** Under ids of our own, since every engine counts from 1. */
  readonly #units = new Map<number, Placement<Locator>>();
  #nextUnit = 1;
  #engine: Engine<Locator> | undefined;

  constructor(start: StartEngine<Locator>, onDeath: () => void) {
    this.#start = start;
    this.#onDeath = onDeath;
  }

  liveEngine(): Engine<Locator> {
    if (this.#engine && !this.#engine.dead.signal.aborted) return this.#engine;
    const dead = new AbortController();
    const onDeath = (cause: string) => this.#markDead(engine, diedOf(cause), engine.calls);
    const engine: Engine<Locator> = {
      backend: this.#start(onDeath, dead.signal),
      calls: new Set(),
      dead,
    };
    // The next call tries again, since the engine's code may be within reach by then.
    engine.backend.catch(() => dead.abort());
    this.#engine = engine;
    return engine;
  }

  async call(method: Method, args: unknown[]): Promise<unknown> {
    const at = UNIT_AT[method];
    const unit = at === undefined ? 0 : (args[at] as number);
    if (at === undefined || unit === 0) return this.#callAnyEngine(method, args);
    const placed = this.#units.get(unit);
    if (method === "close") this.#units.delete(unit);
    if (placed?.loss) {
      if (method === "ask" && args[0] === "unit.problems") return [placed.loss];
      if (["ask", "read", "preview"].includes(method)) throw new ProblemError(placed.loss);
      return method === "extend" ? false : undefined;
    }
    // No unit has the id 0, so the engine answers as it does for any that was closed.
    const engine = placed?.engine ?? this.liveEngine();
    return this.#send(engine, unit, method, args.with(at, placed?.id ?? 0));
  }

  /** A call that needs no unit loses nothing by another's fault, and is made again. */
  async #callAnyEngine(method: Method, args: unknown[]): Promise<unknown> {
    for (;;) {
      const engine = this.liveEngine();
      try {
        const result = await this.#send(engine, 0, method, args);
        if (method !== "open") return result;
        if (engine.dead.signal.aborted) continue;
        const { name } = args[0] as UnitPlan;
        this.#units.set(this.#nextUnit, { engine, id: result as number, name });
        return this.#nextUnit++;
      } catch (error) {
        if (problemOf(error).code !== INTERRUPTED.code) throw error;
      }
    }
  }

  #send(engine: Engine<Locator>, unit: number, method: Method, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const call = { unit, reject };
      engine.calls.add(call);
      engine.backend
        .then((backend) => invoke(backend, method, args))
        .then(
          (result) => engine.calls.delete(call) && resolve(result),
          (error) => {
            const problem = problemOf(error);
            if (problem.code === "worker_died")
              return this.#markDead(engine, problem, new Set([call]));
            // The call at fault is about to report, and then this one is settled with the rest.
            if (problem.code !== INTERRUPTED.code && engine.calls.delete(call)) reject(error);
          },
        );
    });
  }

  /** The units of `suspects` may have caused the death. The others were only there. */
  #markDead(engine: Engine<Locator>, death: Problem, suspects: Set<Call>): void {
    if (engine.dead.signal.aborted) return;
    engine.dead.abort();
    const blamed = new Set([...suspects].map(({ unit }) => unit));
    for (const [unit, placed] of this.#units) {
      if (placed.engine !== engine) continue;
      const path = placed.name === "." ? "" : placed.name;
      placed.loss = { ...(blamed.has(unit) ? death : INTERRUPTED), path };
    }
    for (const call of engine.calls) {
      const own = this.#units.get(call.unit)?.loss;
      call.reject(new ProblemError(own ?? (suspects.has(call) ? death : INTERRUPTED)));
    }
    engine.calls.clear();
    // A lost unit must not keep the dead engine's memory alive.
    engine.backend = Promise.reject(new ProblemError(death));
    engine.backend.catch(() => {});
    this.#onDeath();
  }
}

/**
 * An engine that is replaced whenever it dies. The units that it held then answer "unit.problems"
 * with their loss, and fail any other query with it: "worker_died" if they may be at fault, and else
 * "interrupted". Rejects if the first engine cannot be started.
 */
export async function supervised<Locator>(
  start: StartEngine<Locator>,
  onDeath: () => void = () => {},
): Promise<Backend<Locator>> {
  const supervisor = new Supervisor(start, onDeath);
  await supervisor.liveEngine().backend;
  return proxyOf<Backend<Locator>>((method, args) => supervisor.call(method, args));
}
