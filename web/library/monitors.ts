import type { IndexRange } from "#api";
import { Mutex } from "../engine/mutex.ts";
import type { Execution, Monitor, Trace } from "./public/dump.ts";
import { pagesOf } from "./replies.ts";

type Counts = { traces: number; executions: number };

export type Records = {
  counts(): Counts;
  /** These may give only the start of the range. */
  traces(range: IndexRange): Promise<Trace[]>;
  executions(range: IndexRange): Promise<Execution[]>;
};

type Watcher = { monitor: Monitor; seen: Counts };

/** Each monitor has its own place, so one that is added late or that throws misses nothing. */
export class Monitors {
  readonly #records: Records;
  readonly #watchers = new Set<Watcher>();
  readonly #mutex = new Mutex();

  constructor(records: Records) {
    this.#records = records;
  }

  add(monitor: Monitor, onlyNew: boolean): () => void {
    const watcher = {
      monitor,
      seen: onlyNew ? this.#records.counts() : { traces: 0, executions: 0 },
    };
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  /** For when another program's dump has taken the place of the one that they saw. */
  rewind(): void {
    for (const watcher of this.#watchers) watcher.seen = { traces: 0, executions: 0 };
  }

  catchUp(): Promise<void> {
    return this.#mutex.run(async () => {
      await this.#deliver("traces", this.#records.traces, (m) => m.onTrace?.bind(m));
      await this.#deliver("executions", this.#records.executions, (m) => m.onExecution?.bind(m));
    });
  }

  async #deliver<Item extends { index: number }>(
    list: keyof Counts,
    read: (range: IndexRange) => Promise<Item[]>,
    callbackOf: (monitor: Monitor) => ((item: Item) => unknown) | undefined,
  ): Promise<void> {
    const due = [...this.#watchers].flatMap((watcher) => {
      const callback = callbackOf(watcher.monitor);
      return callback ? [{ watcher, callback }] : [];
    });
    const end = this.#records.counts()[list];
    const begin = Math.min(end, ...due.map(({ watcher }) => watcher.seen[list]));
    for await (const page of pagesOf({ begin, end }, read, ({ length }) => length)) {
      for (const item of page) {
        for (const { watcher, callback } of due) {
          if (watcher.seen[list] !== item.index || !this.#watchers.has(watcher)) continue;
          watcher.seen[list]++;
          await callback(item);
        }
      }
      if (!due.some(({ watcher }) => this.#watchers.has(watcher))) return;
    }
  }
}
