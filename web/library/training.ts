import type { TrainingSummary, UnitTrainings } from "#api";
import { configOf } from "../engine/config.ts";
import { notFound } from "./errors.ts";
import type { HeldUnit } from "./held-unit.ts";
import type {
  Attempt,
  ConfigValue,
  History,
  HistoryOptions,
  MetricSummary,
  Run,
  Training,
} from "./public/index.ts";
import { camel, pagesOf } from "./replies.ts";

export class OpenTraining implements Training {
  readonly name: string;
  readonly #held: HeldUnit;
  #summary: TrainingSummary | undefined;
  #logs: UnitTrainings["logs"] = [];

  constructor(held: HeldUnit) {
    this.name = held.name;
    this.#held = held;
    held.onRead = async (_unit, summary) => {
      const { trainings, logs } = summary as UnitTrainings;
      this.#summary = trainings.find(({ name }) => name === this.name);
      const own = new Set(this.#summary?.parts.flatMap((part) => part.logs));
      this.#logs = logs.filter((_, i) => own.has(i));
    };
  }

  get runs(): Run[] {
    return this.#logs.flatMap(
      ({ name, is_text }) => (!is_text && this.#held.session.run(name)) || [],
    );
  }

  get textLogs(): string[] {
    return this.#logs.flatMap(({ name, is_text }) => (is_text ? name : []));
  }

  get attempts(): Attempt[] {
    return camel(this.#summary?.attempts ?? []);
  }

  get duration(): number | null {
    return this.#summary?.duration ?? null;
  }

  get lastStep(): number | null {
    return this.#summary?.last_step ?? null;
  }

  async metrics(): Promise<Map<string, MetricSummary>> {
    const reports = await this.#held.ask("training.metrics", {});
    return new Map(
      reports.map(({ name, last_step, ...rest }) => [
        name,
        { ...rest, lastStep: last_step === null ? null : Number(last_step) },
      ]),
    );
  }

  async history(metric: string, { superseded = false }: HistoryOptions = {}): Promise<History> {
    const scalars = (this.#summary?.parts ?? []).flatMap(({ summary }) =>
      summary.tags.filter((tag) => tag.is_scalar),
    );
    const tag =
      scalars.find((one) => one.metric === metric) ??
      notFound(
        "metric",
        metric,
        scalars.map((one) => one.metric),
      );
    const room = tag.points;
    const all = {
      steps: new Float64Array(room),
      wallTimes: new Float64Array(room),
      values: new Float64Array(room),
      attempts: new Uint32Array(room),
      writers: new Uint32Array(room),
      superseded: new Uint8Array(room),
    };
    const pages = pagesOf(
      { begin: 0, end: room },
      (range) => this.#held.ask("library.history", { metric, range }),
      (page) => page.steps.length,
    );
    const columns = Object.keys(all) as (keyof History)[];
    let count = 0;
    for await (const reply of pages) {
      const page = camel(reply);
      for (const [i, mark] of page.superseded.entries()) {
        if (mark === 1 && !superseded) continue;
        for (const column of columns) all[column][count] = page[column][i] ?? 0;
        count++;
      }
    }
    return Object.fromEntries(
      columns.map((key) => [key, all[key].slice(0, count)]),
    ) as unknown as History;
  }

  async config(): Promise<Map<string, ConfigValue>> {
    return (await this.#held.use(configOf)).values as Map<string, ConfigValue>;
  }
}
