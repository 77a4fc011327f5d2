import type { SliceLayout } from "#api";
import { withAxis } from "./axes.ts";

type Props = { notation: string; layout: SliceLayout; onChange: (notation: string) => void };

/** The notation and a control for each axis. Either changes the other. */
export function SliceControls({ notation, layout, onChange }: Props) {
  if (layout.shape.length === 0) return null;
  return (
    <div class="slice-controls">
      <input
        class="text-box mono"
        aria-label="Slice, in NumPy notation"
        title="NumPy notation, such as 0, 2:10, ::-1"
        placeholder={`Slice: ${layout.shape.map(() => ":").join(", ")}`}
        spellcheck={false}
        value={notation}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      {layout.picks.map(({ is_kept, start }, axis) => {
        const last = (layout.shape[axis] ?? 0) - 1;
        const set = (index: number | null) => onChange(withAxis(layout, axis, index));
        return (
          <span key={axis} class="slice-axis">
            <label title={`Take one index of axis ${axis}`}>
              <input
                type="checkbox"
                checked={!is_kept}
                disabled={last < 0}
                onChange={() => set(is_kept ? 0 : null)}
              />
              Fix axis {axis}
            </label>
            {!is_kept && (
              <input
                type="range"
                aria-label={`Index on axis ${axis}`}
                max={last}
                value={start}
                onInput={(event) => set(event.currentTarget.valueAsNumber)}
              />
            )}
          </span>
        );
      })}
    </div>
  );
}
