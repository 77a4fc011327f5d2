import { Maximize, ZoomIn, ZoomOut } from "lucide-preact";
import { useRef } from "preact/hooks";
import type { Instant } from "#api";
import { formatBytes, formatNumber } from "../../engine/format.ts";
import { shortDevice } from "../../engine/memory.ts";
import { linearTicks } from "../../widgets/chart/ticks.ts";
import { IconButton } from "../../widgets/controls.tsx";
import { useSize } from "../../widgets/use-size.ts";
import { pickInstant, type Shown, type Span, spanOf, zoom, zoomTo } from "./settings.ts";
import { Track } from "./track.tsx";
import "./timeline.css";

const TICK_PX = 90;

function Axis({ span: [from, to] }: { span: Span }) {
  const element = useRef<HTMLDivElement>(null);
  const { width } = useSize(element);
  const ticks = linearTicks({ from, to }, width / TICK_PX, 1).filter(
    ({ value }) => ((to - value) / (to - from)) * width > TICK_PX / 2,
  );
  const [perUnit, unit] = to >= 2e6 ? [1e6, "s"] : to >= 2e3 ? [1e3, "ms"] : [1, "µs"];
  return (
    <div class="memory-axis" ref={element} aria-hidden="true">
      {ticks.map(({ value }) => (
        <span key={value} style={{ left: `${((value - from) / (to - from)) * 100}%` }}>
          {formatNumber(value / perUnit, 10)} {unit}
        </span>
      ))}
    </div>
  );
}

type Props = { shown: Shown; device: number; instant: Instant | undefined };

export function Timeline({ shown, device, instant }: Props) {
  const { step } = shown;
  const span = spanOf(step);
  const scale = (factor: number) =>
    zoomTo(step, (span[1] - span[0]) * factor, instant?.time_us ?? (span[0] + span[1]) / 2);
  const lanes = [...step.devices.entries()].sort(([, a], [, b]) => b.peak_bytes - a.peak_bytes);
  const holders = step.devices.filter(({ peak_bytes }) => peak_bytes > 0).length;
  return (
    <section class="memory-timeline stack" aria-label="Timeline">
      <div class="toolbar">
        <h2>Memory and ops over time</h2>
        <span class="memory-during muted clipped">Click an instant, or drag to zoom.</span>
        <IconButton icon={ZoomIn} label="Zoom in" onClick={() => scale(0.5)} />
        <IconButton
          icon={ZoomOut}
          label="Zoom out"
          disabled={!zoom.value}
          onClick={() => scale(2)}
        />
        <IconButton
          icon={Maximize}
          label="Show the whole step"
          disabled={!zoom.value}
          onClick={() => zoomTo(step, step.duration_us, 0)}
        />
      </div>
      <div class="memory-lanes">
        <Axis span={span} />
        {lanes.map(([id, { name, peak_bytes, variable_bytes }]) => (
          <div class={`memory-lane ${peak_bytes > 0 ? "holds" : ""}`} key={name}>
            <button
              type="button"
              class="memory-device"
              title={name}
              aria-pressed={id === device}
              onClick={() => pickInstant(name, null)}
            >
              <b>{shortDevice(name)}</b>
              {peak_bytes > 0 && <span class="muted">peak {formatBytes(peak_bytes)}</span>}
              {variable_bytes > 0 && (
                <span class="muted">variables {formatBytes(variable_bytes)}</span>
              )}
              {id === step.worst_device && holders > 1 && <span class="flag">worst device</span>}
            </button>
            <Track
              shown={shown}
              device={id}
              span={span}
              instant={instant}
              isChosen={id === device}
            />
          </div>
        ))}
      </div>
    </section>
  );
}
