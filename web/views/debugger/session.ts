import { batch, computed, signal } from "@preact/signals";
import type { RecordFilter, RecordList, Value } from "#api";
import { recordKey, shownDump, shownPane, shownRecord } from "../../state/debugger-link.ts";
import { dumps, type OpenDump } from "../../state/units.ts";

export type Conditions = Omit<RecordFilter, "list">;
const PANES = ["traces", "executions", "source"] as const;
export type Pane = (typeof PANES)[number];

export const NO_CONDITIONS: Conditions = {
  text: "",
  op_type: "",
  device: "",
  graph: null,
  file: null,
  line: null,
  health: "any",
};

export const keyOf = recordKey;

function parseKey(key: string): Value | null {
  const [, list, index, position] = key.match(/^(traces|executions) (\d{1,10}) (\d{1,6})$/) ?? [];
  return list
    ? { list: list as RecordList, index: Number(index), position: Number(position) }
    : null;
}

/** The dump that the user went to, while no later folder has brought another. */
export const currentDump = computed(() => {
  const all = dumps.value;
  return (
    all.find(({ name }) => name === shownDump.value) ??
    all.find(({ origin }) => origin === all.at(-1)?.origin)
  );
});

export function showDump(name: string): void {
  batch(() => {
    shownDump.value = name;
    shownPane.value = "";
    shownRecord.value = "";
  });
}

let newestOrigin: string | undefined;
dumps.subscribe((all) => {
  const previous = newestOrigin;
  newestOrigin = all.at(-1)?.origin;
  if (previous !== undefined && newestOrigin !== previous) showDump("");
});

/** The state of the view of one dump. It lasts while other views and dumps are shown. */
export class Session {
  readonly conditions = signal(NO_CONDITIONS);
  /** What the source browser shows. */
  readonly source = signal<{ file: number; line: number | null } | null>(null);
  /** What is shown until the user goes somewhere. */
  readonly start = signal<{ pane: Pane; selected: Value | null }>({
    pane: "traces",
    selected: null,
  });
  readonly #unit: OpenDump["unit"];

  readonly pane = computed(
    () => PANES.find((pane) => pane === shownPane.value) ?? this.start.value.pane,
  );
  readonly selected = computed(() => {
    // A link may have been made for another dump.
    const value = parseKey(shownRecord.value);
    return value && value.index < (currentDump.value?.summary[value.list] ?? 0)
      ? value
      : this.start.value.selected;
  });

  constructor(unit: OpenDump["unit"]) {
    this.#unit = unit;
  }

  show(pane: Pane): void {
    shownPane.value = pane;
  }

  select(value: Value): void {
    batch(() => {
      if (shownPane.value === "") this.show(this.pane.value);
      shownRecord.value = keyOf(value);
    });
  }

  narrow(conditions: Partial<Conditions>): void {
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
