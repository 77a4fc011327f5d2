import type { Signal } from "@preact/signals";
import { Dropdown } from "../../widgets/controls.tsx";
import { parallelColumns, xColumn, yColumn } from "./axes.tsx";
import { type Column, valueColumns } from "./columns.ts";
import { Picker } from "./picker.tsx";
import { leadColumn } from "./ranking.ts";
import { colouring } from "./rows.ts";
import { axisChoice, colourChoice, plot, xChoice, yChoice } from "./settings.ts";

export const setterOf =
  <T,>(state: Signal<T>) =>
  (value: T) => {
    state.value = value;
  };

export function PlotBar() {
  const options = valueColumns.value.map(({ key, title }) => [key, title] as const);
  const lead = leadColumn.value;
  const axisMenu = (name: string, column: Column | undefined, choice: Signal<string>) => (
    <span class="hp-switch">
      <span class="muted">{name}</span>
      <Dropdown
        label={`${name} axis`}
        value={column?.key ?? ""}
        options={options}
        onChange={setterOf(choice)}
      />
    </span>
  );
  return (
    <div class="toolbar hp-plot-bar">
      {plot.value === "parallel" ? (
        <Picker
          label="Axes"
          options={options}
          chosen={parallelColumns.value.map(({ key }) => key)}
          onChange={setterOf(axisChoice)}
        />
      ) : (
        <>
          {axisMenu("X", xColumn.value, xChoice)}
          {axisMenu("Y", yColumn.value, yChoice)}
        </>
      )}
      {lead && (
        <span class="hp-switch">
          <span class="muted">Colour</span>
          <Dropdown
            label="Colour"
            value={colouring.value}
            options={[
              ["run", "Run"],
              ["metric", `Rank in ${lead.title}`],
            ]}
            onChange={setterOf(colourChoice)}
          />
          {colouring.value === "metric" && (
            <span class="hp-switch muted">
              worst <span class="hp-ramp" /> best
            </span>
          )}
        </span>
      )}
      <span class="spacer" />
      {plot.value === "parallel" && <span class="muted">Drag along an axis to filter</span>}
    </div>
  );
}
