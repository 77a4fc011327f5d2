// The settings of one chart.
import { batch } from "@preact/signals";
import { SlidersHorizontal } from "lucide-preact";
import {
  type Arrangement,
  arrange,
  arrangementOf,
  MOST_SMOOTHING,
  OFF_X_AXIS,
} from "../../state/chart-arrangement.ts";
import { zooms } from "../../state/scalars-link.ts";
import { Dropdown } from "../../widgets/controls.tsx";
import { closePopover, Popover } from "../../widgets/popover.tsx";
import { drawingOf } from "./asking.ts";
import type { Chart } from "./charts.ts";
import { xAxisOptions } from "./scalar-controls.tsx";
import { isLog, setZoom, smoothing } from "./settings.ts";

type NumberProps = {
  label: string;
  value: number | undefined;
  placeholder?: string;
  /** What is typed is brought within these. */
  bounds?: { least: number; most: number };
  onChange: (value: number | undefined) => void;
};

export function NumberField({ label, value, placeholder, bounds, onChange }: NumberProps) {
  const { least = -Number.MAX_VALUE, most = Number.MAX_VALUE } = bounds ?? {};
  return (
    <input
      type="number"
      step="any"
      class="text-box"
      aria-label={label}
      placeholder={placeholder}
      // As a default value, so that drawing the chart again does not undo what is being typed.
      defaultValue={value ?? ""}
      onChange={({ currentTarget: field }) => {
        const typed = field.valueAsNumber;
        const kept = Number.isNaN(typed) ? undefined : Math.min(Math.max(typed, least), most);
        field.value = String(kept ?? "");
        onChange(kept);
      }}
    />
  );
}

/** Local time, as the axis has it. */
function TimeField({ label, value, onChange }: NumberProps) {
  const spelled = value === undefined ? "" : new Date(value * 1000).toLocaleString("sv-SE");
  return (
    <input
      type="datetime-local"
      step={1}
      class="text-box"
      aria-label={label}
      defaultValue={spelled.replace(" ", "T")}
      onChange={({ currentTarget }) =>
        onChange(Date.parse(currentTarget.value) / 1000 || undefined)
      }
    />
  );
}

function AxisFields({ chart, axis }: { chart: Chart; axis: "x" | "y" }) {
  const own = arrangementOf(chart.key);
  const settings = drawingOf(own);
  const [name, least, most] = [axis.toUpperCase(), own[`${axis}_min`], own[`${axis}_max`]];
  const isLogScale = axis === "x" ? settings.isLogX : settings.isLog;
  const kind = axis === "x" ? settings.axis.kind : "number";
  const Field = kind === "clock" ? TimeField : NumberField;
  function limit(end: "min" | "max", value: number | undefined) {
    batch(() => {
      arrange(chart.key, { [`${axis}_${end}`]: value });
      if (axis === "x") setZoom(chart, null);
    });
  }
  const isLogByDefault = axis === "y" && isLog.value;
  const flip = () =>
    arrange(chart.key, {
      [`log_${axis}`]: isLogScale === isLogByDefault ? !isLogScale : undefined,
    });
  const placeholder = kind === "duration" ? "seconds" : "auto";
  return (
    <>
      <span>{name}</span>
      <div class={kind === "clock" ? "is-stacked" : ""}>
        <Field
          label={`${name} from`}
          value={least}
          placeholder={placeholder}
          onChange={(value) => limit("min", value)}
        />
        to
        <Field
          label={`${name} to`}
          value={most}
          placeholder={placeholder}
          onChange={(value) => limit("max", value)}
        />
        {kind !== "clock" && (
          <label>
            <input
              type="checkbox"
              aria-label={`Log ${axis}`}
              checked={isLogScale}
              onChange={flip}
            />
            Log
          </label>
        )}
      </div>
      {least !== undefined && most !== undefined && least >= most && (
        <p class="is-bad" role="alert">
          The first limit must be below the second. Neither is used.
        </p>
      )}
      {isLogScale && [least, most].some((end) => end !== undefined && end <= 0) && (
        <p class="is-bad" role="alert">
          A log scale takes only limits above 0.
        </p>
      )}
    </>
  );
}

const SIZES = [
  [undefined, "One place"],
  ["wide", "Two places"],
  ["row", "A whole row"],
  ["large", "Two whole rows"],
] as const;

function ArrangeFields({ chart }: { chart: Chart }) {
  const own = arrangementOf(chart.key);
  const set = (change: Arrangement | null) => arrange(chart.key, change);
  function setX(x: string) {
    batch(() => {
      set({ ...OFF_X_AXIS, x: x || undefined });
      zooms.value = zooms.value.filter(([key]) => key !== chart.key);
    });
  }
  function reset({ currentTarget }: { currentTarget: Element }) {
    closePopover(currentTarget);
    batch(() => {
      if (own.x) setX("");
      set(null);
    });
  }
  return (
    <div class="chart-fields">
      <span>Title</span>
      <input
        class="text-box"
        aria-label="Title"
        placeholder={chart.title.tag}
        value={own.title ?? ""}
        onInput={({ currentTarget }) => set({ title: currentTarget.value || undefined })}
      />
      <span>Size</span>
      <Dropdown label="Size" value={own.size} options={SIZES} onChange={(size) => set({ size })} />
      <span>Along</span>
      <Dropdown
        label="Draw this chart"
        value={own.x ?? ""}
        options={[["", "As in the toolbar"], ...xAxisOptions(own.x)]}
        onChange={setX}
      />
      <AxisFields key={own.x} chart={chart} axis="x" />
      <AxisFields chart={chart} axis="y" />
      <span>Smooth</span>
      <div>
        <NumberField
          label="Smooth this chart"
          value={own.smoothing}
          placeholder={String(smoothing.value)}
          bounds={{ least: 0, most: MOST_SMOOTHING }}
          onChange={(weight) => set({ smoothing: weight })}
        />
        <span class="spacer" />
        <button
          type="button"
          class="button"
          disabled={Object.keys(own).length === 0}
          onClick={reset}
        >
          Reset
        </button>
      </div>
    </div>
  );
}

export function ArrangeMenu({ chart }: { chart: Chart }) {
  return (
    <Popover
      label="Arrange the chart"
      class="icon-button"
      clears=".card"
      face={<SlidersHorizontal size={15} />}
    >
      <ArrangeFields chart={chart} />
    </Popover>
  );
}
