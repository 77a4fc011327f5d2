import { batch, signal } from "@preact/signals";
import type { RecordFilter, RecordList, Value } from "#api";
import type { OpenDump } from "../../state/units.ts";

export type Conditions = Omit<RecordFilter, "list">;
export type Pane = RecordList | "source";

export const NO_CONDITIONS: Conditions = {
  text: "",
  op_type: "",
  device: "",
  graph: null,
  file: null,
  line: null,
  health: "any",
};

/** Where the user is in one dump. It lasts while other views and dumps are shown. */
export class Session {
  readonly pane = signal<Pane>("traces");
  readonly conditions = signal(NO_CONDITIONS);
  readonly selected = signal<Value | null>(null);
  /** What the source browser shows. */
  readonly source = signal<{ file: number; line: number | null } | null>(null);
  readonly #unit: OpenDump["unit"];
  #isUntouched = true;

  constructor(unit: OpenDump["unit"]) {
    this.#unit = unit;
  }

  /** Sets where to start, unless the user has already gone somewhere. */
  suggest(pane: Pane, value: Value | null): void {
    if (!this.#isUntouched) return;
    batch(() => {
      this.pane.value = pane;
      this.selected.value = value;
    });
  }

  show(pane: Pane): void {
    this.#isUntouched = false;
    this.pane.value = pane;
  }

  select(value: Value): void {
    this.#isUntouched = false;
    this.selected.value = value;
  }

  narrow(conditions: Partial<Conditions>): void {
    this.#isUntouched = false;
    this.conditions.value = { ...this.conditions.value, ...conditions };
  }

  /** Selects a value in its list, and lifts the filter if that hides it. */
  async goTo(value: Value): Promise<void> {
    const filter = { ...this.conditions.value, list: value.list };
    const row = await this.#unit
      .ask("list.locate", { filter, record: value.index })
      .catch(() => null);
    batch(() => {
      if (row === null) this.conditions.value = NO_CONDITIONS;
      this.show(value.list);
      this.select(value);
    });
  }

  openSource(file: number, line: number | null): void {
    batch(() => {
      this.source.value = { file, line };
      this.show("source");
    });
  }
}

const sessions = new WeakMap<OpenDump["unit"], Session>();

export function sessionOf({ unit }: OpenDump): Session {
  const session = sessions.get(unit) ?? new Session(unit);
  sessions.set(unit, session);
  return session;
}

export type DumpProps = { dump: OpenDump };

export const keyOf = ({ list, index, position }: Value): string => `${list} ${index} ${position}`;
