import { signal } from "@preact/signals";
import type { Problem } from "#api";
import { problemOf } from "../engine/problem.ts";
import type { Named } from "./units.ts";

const QUESTIONS_AT_ONCE = 64;
const PUBLISH_INTERVAL_MS = 250;

export type RunQuestion<T> = {
  run: Named<unknown>;
  /** Stands for the arguments. */
  key?: string;
  /** Stands for all that the answer depends on, so that other growth of the run asks nothing. */
  version?: string;
  ask: () => Promise<T>;
};

export type RunAnswer<T> = { question: RunQuestion<T>; value?: T; problem?: Problem };

const isSame = <T>(a: RunQuestion<T>, b: RunQuestion<T> | undefined) =>
  a.run.unit === b?.run.unit &&
  a.key === b.key &&
  (a.version === undefined ? a.run.summary === b.run.summary : a.version === b.version);

/**
 * Keeps one answer for each of many runs. A run is asked again only when its data or the question
 * has changed, and its old answer stands until then. Answers are published in batches.
 */
export class RunAnswers<T> {
  /** By run id. */
  readonly answers = signal<ReadonlyMap<number, RunAnswer<T>>>(new Map());
  readonly #known = new Map<number, RunAnswer<T>>();
  #wanted: RunQuestion<T>[] = [];
  #isBusy = false;

  /** Replaces the questions. */
  want(questions: RunQuestion<T>[]): void {
    this.#wanted = questions;
    if (this.#isBusy) return;
    this.#isBusy = true;
    queueMicrotask(() => void this.#drain());
  }

  async #drain(): Promise<void> {
    let publishedAt = performance.now();
    let hasNews = false;
    // Each pass reaches every run, so that those that keep growing cannot starve the others.
    for (let stale = this.#stale(); stale.length > 0; stale = this.#stale()) {
      for (let at = 0; at < stale.length; at += QUESTIONS_AT_ONCE) {
        await Promise.all(stale.slice(at, at + QUESTIONS_AT_ONCE).map((one) => this.#ask(one)));
        hasNews = performance.now() - publishedAt < PUBLISH_INTERVAL_MS;
        if (hasNews) continue;
        this.answers.value = new Map(this.#known);
        publishedAt = performance.now();
      }
    }
    const ids = new Set(this.#wanted.map(({ run }) => run.id));
    for (const id of this.#known.keys()) if (!ids.has(id)) hasNews = this.#known.delete(id);
    this.#isBusy = false;
    if (hasNews) this.answers.value = new Map(this.#known);
  }

  #stale(): RunQuestion<T>[] {
    return this.#wanted.filter((one) => !isSame(one, this.#known.get(one.run.id)?.question));
  }

  async #ask(question: RunQuestion<T>): Promise<void> {
    const { id, name } = question.run;
    try {
      this.#known.set(id, { question, value: await question.ask() });
    } catch (error) {
      this.#known.set(id, { question, problem: problemOf(error, name) });
    }
  }
}
