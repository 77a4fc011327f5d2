// The frame of the Profile's and the Memory view's timelines: a toolbar, an axis and the lanes.
import { Maximize, ZoomIn, ZoomOut } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { formatNumber } from "../../engine/format.ts";
import { linearTicks } from "../chart/ticks.ts";
import { IconButton } from "../controls.tsx";
import { useSize } from "../use-size.ts";
import type { Zoom } from "./zoom.ts";
import "./timeline.css";

const TICK_PX = 100;

function Axis({ zoom, hasClock }: { zoom: Zoom; hasClock: boolean }) {
  const element = useRef<HTMLDivElement>(null);
  const { width } = useSize(element);
  const { fromUs: from, toUs: to } = zoom;
  const ticks = linearTicks({ from, to }, width / TICK_PX, zoom.tickUs).filter(
    ({ value }) => (1 - zoom.shareAt(value)) * width > TICK_PX / 2,
  );
  const [perUnit, unit] = to >= 2e6 ? [1e6, "s"] : to >= 2e3 ? [1e3, "ms"] : [1, "µs"];
  return (
    <div class="timeline-axis" ref={element} aria-hidden="true">
      {ticks.map(({ value, label }) => (
        <span key={value} style={{ left: `${zoom.shareAt(value) * 100}%` }}>
          {hasClock ? `${formatNumber(value / perUnit, 13)} ${unit}` : `event ${label}`}
        </span>
      ))}
    </div>
  );
}

type Props = {
  title: string;
  hint: string;
  zoom: Zoom;
  /** What the buttons zoom in on. */
  focusUs: number;
  /** Without one, times only number the events. */
  hasClock?: boolean;
  tools?: ComponentChildren;
  /** Elements of the class "timeline-lane", each with a "timeline-label" and a `Track`. */
  children: ComponentChildren;
};

export function Timeline({ title, hint, zoom, focusUs, hasClock = true, tools, children }: Props) {
  const scale = (factor: number) => () => zoom.to(zoom.widthUs * factor, focusUs);
  return (
    <section class="timeline stack" aria-label="Timeline">
      <div class="toolbar">
        <h2>{title}</h2>
        <span class="timeline-hint muted clipped">{hint}</span>
        {tools}
        <IconButton icon={ZoomIn} label="Zoom in" onClick={scale(0.5)} />
        <IconButton icon={ZoomOut} label="Zoom out" disabled={zoom.isWhole} onClick={scale(2)} />
        <IconButton
          icon={Maximize}
          label="Show all of the time"
          disabled={zoom.isWhole}
          onClick={() => zoom.reset()}
        />
      </div>
      <div class="timeline-lanes">
        <Axis zoom={zoom} hasClock={hasClock} />
        {children}
      </div>
    </section>
  );
}
