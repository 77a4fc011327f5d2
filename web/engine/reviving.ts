// An engine that is replaced when it dies, so that a death costs only the units that it held.
import type { Problem, UnitPlan } from "#api";
import type { Backend } from "./backend.ts";
import { diedOf, INTERRUPTED, ProblemError, problemOf } from "./problem.ts";
import { type Method, type OnProgress, remoteBackend } from "./remote.ts";

/** `end` frees whatever is left of a dead engine. */
export type Started<Locator> = { backend: Backend<Locator>; end?(): void };

/** `onDeath` is for a death that no call reports, as when a worker ends. */
export type Starter<Locator> = (onDeath: (cause: string) => void) => Promise<Started<Locator>>;

type Call = { unit: number; resolve(result: unknown): void; reject(error: unknown): void };

type Life<Locator> = {
  started: Promise<Started<Locator>>;
  calls: Set<Call>;
  isOver: boolean;
};

type Held<Locator> = { life: Life<Locator>; id: number; name: string; loss?: Problem };

/** Where a method takes its unit. */
const UNIT_AT: Partial<Record<Method, number>> = {
  ask: 1,
  extend: 0,
  read: 0,
  extents: 0,
  stop: 0,
  close: 0,
};

const listeners = new Set<() => void>();

/** After any engine has died. Its units then have their loss as their only problem. */
export function onEngineDeath(listener: () => void): void {
  listeners.add(listener);
}

class Reviver<Locator> {
  readonly #start: Starter<Locator>;
  /** Under ids of our own, since every engine counts from 1. */
  readonly #units = new Map<number, Held<Locator>>();
  #nextUnit = 1;
  #life: Life<Locator> | undefined;

  constructor(start: Starter<Locator>) {
    this.#start = start;
  }

  life(): Life<Locator> {
    if (this.#life && !this.#life.isOver) return this.#life;
    const life: Life<Locator> = {
      started: this.#start((cause) => this.#bury(life, diedOf(cause), life.calls)),
      calls: new Set(),
      isOver: false,
    };
    // The next call tries again, since the engine's code may be within reach by then.
    life.started.catch(() => {
      life.isOver = true;
    });
    this.#life = life;
    return life;
  }

  async call(method: Method, args: unknown[], onProgress?: OnProgress): Promise<unknown> {
    const at = UNIT_AT[method];
    const unit = at === undefined ? 0 : (args[at] as number);
    const rest = onProgress ? [onProgress] : [];
    if (at === undefined || unit === 0) return this.#callAnyLife(method, [...args, ...rest]);
    const held = this.#units.get(unit);
    if (method === "close") this.#units.delete(unit);
    if (held?.loss) {
      if (method === "ask" && args[0] === "unit.problems") return [held.loss];
      if (method === "ask" || method === "read") throw new ProblemError(held.loss);
      if (method === "extents") return [];
      return method === "extend" ? false : undefined;
    }
    // No unit has the id 0, so the engine answers as it does for any that was closed.
    const inner = [...args.with(at, held?.id ?? 0), ...rest];
    return this.#send(held?.life ?? this.life(), unit, method, inner);
  }

  /** A call that needs no unit loses nothing by another's fault, and is made again. */
  async #callAnyLife(method: Method, args: unknown[]): Promise<unknown> {
    for (;;) {
      const life = this.life();
      try {
        const result = await this.#send(life, 0, method, args);
        if (method !== "open") return result;
        if (life.isOver) continue;
        const { name } = args[0] as UnitPlan;
        this.#units.set(this.#nextUnit, { life, id: result as number, name });
        return this.#nextUnit++;
      } catch (error) {
        if (problemOf(error).code !== INTERRUPTED.code) throw error;
      }
    }
  }

  #send(life: Life<Locator>, unit: number, method: Method, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const call = { unit, resolve, reject };
      life.calls.add(call);
      life.started
        .then(({ backend }) => Reflect.apply(backend[method], backend, args))
        .then(
          (result) => life.calls.delete(call) && resolve(result),
          (error) => {
            const problem = problemOf(error);
            if (problem.code === "worker_died") return this.#bury(life, problem, new Set([call]));
            // The call at fault is about to report, and then this one is settled with the rest.
            if (problem.code !== INTERRUPTED.code && life.calls.delete(call)) reject(error);
          },
        );
    });
  }

  /** The units of `suspects` may have caused the death. The others were only there. */
  #bury(life: Life<Locator>, death: Problem, suspects: Set<Call>): void {
    if (life.isOver) return;
    life.isOver = true;
    const blamed = new Set([...suspects].map(({ unit }) => unit));
    for (const [unit, held] of this.#units) {
      if (held.life !== life) continue;
      const path = held.name === "." ? "" : held.name;
      held.loss = { ...(blamed.has(unit) ? death : INTERRUPTED), path };
    }
    for (const call of life.calls) {
      const own = this.#units.get(call.unit)?.loss;
      call.reject(new ProblemError(own ?? (suspects.has(call) ? death : INTERRUPTED)));
    }
    life.calls.clear();
    const ended = life.started.then((started) => started.end?.());
    // A lost unit must not keep the dead engine's memory alive.
    life.started = ended.then(() => Promise.reject(new ProblemError(death)));
    life.started.catch(() => {});
    for (const listener of listeners) listener();
  }
}

/** Rejects if the first engine cannot be started. */
export async function reviving<Locator>(start: Starter<Locator>): Promise<Backend<Locator>> {
  const reviver = new Reviver(start);
  await reviver.life().started;
  return remoteBackend((method, args, onProgress) => reviver.call(method, args, onProgress));
}
