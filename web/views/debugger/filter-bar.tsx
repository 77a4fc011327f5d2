import { X } from "lucide-preact";
import type { GraphSummary, HealthFilter, RecordList } from "#api";
import { baseName } from "../../engine/format.ts";
import { Dropdown, SearchBox } from "../../widgets/controls.tsx";
import { type Conditions, type DumpProps, sessionOf } from "./session.ts";

const HEALTHS: [HealthFilter, string][] = [
  ["any", "Any health"],
  ["alerts", "NaN or Inf"],
  ["nan", "NaN"],
  ["inf", "Inf"],
  ["healthy", "No alert"],
];

export const graphLabel = ({ name, depth }: GraphSummary): string =>
  name || (depth === 0 ? "top level" : "unnamed");

/** The choices, among which the current one always is, after one that sets no condition. */
function withAny(any: string, names: string[], current: string): [string, string][] {
  const all = current && !names.includes(current) ? [current, ...names] : names;
  return [["", any], ...all.map((name): [string, string] => [name, name])];
}

export function FilterBar({
  dump,
  list,
  graphs,
}: DumpProps & { list: RecordList; graphs: GraphSummary[] }) {
  const session = sessionOf(dump);
  const { text, op_type, device, graph, file, line, health } = session.conditions.value;
  const { trace_types, execution_types, devices, files } = dump.summary;
  const types = list === "traces" ? trace_types : execution_types;
  const chosenGraph = graphs.find((summary) => summary.graph === graph);

  const chip = (label: string, lifted: Partial<Conditions>) => (
    <button
      type="button"
      class="button"
      aria-pressed="true"
      title="Remove this condition"
      onClick={() => session.narrow(lifted)}
    >
      {label} <X size={12} />
    </button>
  );
  return (
    <div class="filter-bar">
      <SearchBox
        label="Search ops"
        value={text}
        onChange={(value) => session.narrow({ text: value })}
        hasHotkey
      />
      <Dropdown
        label="Op type"
        value={op_type}
        options={withAny("Any type", types, op_type)}
        onChange={(value) => session.narrow({ op_type: value })}
      />
      <Dropdown
        label="Health"
        value={health}
        options={HEALTHS}
        onChange={(value) => session.narrow({ health: value })}
      />
      {devices.length > 1 && (
        <Dropdown
          label="Device"
          value={device}
          options={withAny("Any device", devices, device)}
          onChange={(value) => session.narrow({ device: value })}
        />
      )}
      {line === null ? (
        <Dropdown<number | null>
          label="Source file"
          value={file}
          options={[
            [null, "Any file"],
            ...files.map(({ path }, id) => [id, baseName(path)] as const),
          ]}
          onChange={(value) => session.narrow({ file: value })}
        />
      ) : (
        chip(`${baseName(files[file ?? 0]?.path ?? "")}:${line}`, { file: null, line: null })
      )}
      {chosenGraph && chip(`Graph ${graphLabel(chosenGraph)}`, { graph: null })}
    </div>
  );
}
