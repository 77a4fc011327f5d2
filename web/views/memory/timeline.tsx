import type { DeviceReport, Instant } from "#api";
import { formatBytes } from "../../engine/format.ts";
import { formatMicros, parseBytes, shortDevice } from "../../engine/memory.ts";
import type { Rule } from "../../widgets/timeline/draw.ts";
import { Timeline } from "../../widgets/timeline/timeline.tsx";
import { Track } from "../../widgets/timeline/track.tsx";
import { instantControls } from "./instant-controls.ts";
import { budgetText, pickInstant, type Shown, zoomOf } from "./settings.ts";

const MOST_ROWS = 6;

/**
 * The curve counts variables only while they are read. So the budget's line is lowered by what they
 * add, and the peak is under it only if the step fits.
 */
function budgetRule(device: DeviceReport, budgetBytes: number | null): Rule | null {
  if (budgetBytes === null) return null;
  const { peak_bytes, variable_bytes, total_bytes } = device;
  const budget = `budget ${formatBytes(budgetBytes)}`;
  if (variable_bytes > budgetBytes)
    return { bytes: 0, label: `${budget}: the variables alone need more`, colour: "nan" };
  const added = total_bytes - peak_bytes;
  const bytes = Math.max(budgetBytes - added, 0);
  const label = added > 0 ? `${budget}, less ${formatBytes(added)} of variables` : budget;
  const colour = bytes < peak_bytes ? "nan" : "healthy";
  return bytes < 2 * peak_bytes ? { bytes, label, colour } : null;
}

type Props = { shown: Shown; device: number; instant: Instant | undefined };

export function StepTimeline({ shown, device: chosen, instant }: Props) {
  const { owner, source, step } = shown;
  const zoom = zoomOf(step);
  const nowUs = instant?.time_us ?? 0;
  const lanes = [...step.devices.entries()].sort(([, a], [, b]) => b.peak_bytes - a.peak_bytes);
  const holders = step.devices.filter(({ peak_bytes }) => peak_bytes > 0).length;

  function renderLane([lane, device]: [number, DeviceReport]) {
    const { name, peak_bytes, peak_us, variable_bytes, rows } = device;
    const isChosen = lane === chosen;
    const neighbours = isChosen ? [instant?.previous_us, instant?.next_us] : [];
    return (
      <div class={`timeline-lane ${peak_bytes > 0 ? "holds" : ""}`} key={name}>
        <button
          type="button"
          class="timeline-label"
          title={name}
          aria-pressed={isChosen}
          onClick={() => pickInstant(name, null)}
        >
          <b>{shortDevice(name)}</b>
          {peak_bytes > 0 && <span class="muted">peak {formatBytes(peak_bytes)}</span>}
          {variable_bytes > 0 && <span class="muted">variables {formatBytes(variable_bytes)}</span>}
          {lane === step.worst_device && holders > 1 && <span class="flag">worst device</span>}
        </button>
        <Track
          zoom={zoom}
          rows={Math.min(Math.max(rows, 1), MOST_ROWS)}
          ask={(view) => owner.unit.ask("memory.track", { source, view: { ...view, lane } })}
          inputs={[shown]}
          peakBytes={peak_bytes}
          limit={budgetRule(device, step.estimate ? parseBytes(budgetText.value) : null)}
          cursor={instant && { timeUs: nowUs, isFaint: !isChosen }}
          {...instantControls({
            zoom,
            device: name,
            nowUs,
            spelled: formatMicros(nowUs),
            peakUs: peak_bytes > 0 ? peak_us : null,
            lastUs: step.duration_us - 1,
            neighbours,
          })}
        />
      </div>
    );
  }

  return (
    <Timeline
      title="Memory and ops over time"
      hint="Click an instant, or drag to zoom."
      zoom={zoom}
      focusUs={instant?.time_us ?? zoom.middleUs}
    >
      {lanes.map(renderLane)}
    </Timeline>
  );
}
