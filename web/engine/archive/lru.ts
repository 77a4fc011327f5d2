/** Keeps values up to a total cost, and always the latest. The others go in order of last use. */
export class Lru<Value> {
  readonly #budget: number;
  readonly #dispose: (value: Value) => void;
  readonly #entries = new Map<string, { value: Value; cost: number }>();
  #cost = 0;

  constructor(budget: number, dispose: (value: Value) => void = () => {}) {
    this.#budget = budget;
    this.#dispose = dispose;
  }

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    if (entry && this.#entries.delete(key)) this.#entries.set(key, entry);
    return entry?.value;
  }

  /** Removes a value and hands it to the caller, undisposed. */
  take(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    this.#cost -= entry?.cost ?? 0;
    return entry?.value;
  }

  set(key: string, value: Value, cost = 1): void {
    const old = this.take(key);
    if (old !== undefined && old !== value) this.#dispose(old);
    this.#entries.set(key, { value, cost });
    this.#cost += cost;
    for (const [oldest, entry] of this.#entries) {
      if (this.#cost <= this.#budget || oldest === key) return;
      this.take(oldest);
      this.#dispose(entry.value);
    }
  }
}
