// One device's memory as an area, above the rows of its ops.
import type { DeviceTrack, LaneSpan } from "#api";
import { formatBytes } from "../../engine/format.ts";
import { cssValue } from "../../widgets/canvas.ts";

export const OP_ROW_PX = 18;
export const MOST_ROWS = 6;
const HEADROOM_PX = 16;
const LEAST_SPAN_PX = 1;
const CHARACTER_PX = 6.4;

export type TrackLayout = {
  width: number;
  /** The ops lie below this. */
  areaPx: number;
  peakBytes: number;
  /** The curve counts variables only while they are read. The total always does. */
  variableBytes: number;
  totalBytes: number;
  budgetBytes: number | null;
};

function extentOf(span: LaneSpan, { from_us, to_us }: DeviceTrack, width: number) {
  const leftOf = (us: number) => ((us - from_us) / (to_us - from_us)) * width;
  const left = Math.max(leftOf(span.from_us), 0);
  return { left, right: Math.max(Math.min(leftOf(span.to_us), width), left + LEAST_SPAN_PX) };
}

export function spanAt(track: DeviceTrack, layout: TrackLayout, x: number, y: number) {
  const row = Math.max(Math.floor((y - layout.areaPx) / OP_ROW_PX), 0);
  return track.spans.findLast((span) => {
    const { left, right } = extentOf(span, track, layout.width);
    return span.row === row && left - 1 <= x && x <= right + 1;
  });
}

/** The budget's line, lowered by what variables add, so that the peak is under it only if the step fits. */
function budgetLine({ peakBytes, variableBytes, totalBytes, budgetBytes }: TrackLayout) {
  if (budgetBytes === null) return null;
  const budget = `budget ${formatBytes(budgetBytes)}`;
  if (variableBytes > budgetBytes)
    return { bytes: 0, label: `${budget}: the variables alone need more` };
  const added = totalBytes - peakBytes;
  const bytes = Math.max(budgetBytes - added, 0);
  const label = added > 0 ? `${budget}, less ${formatBytes(added)} of variables` : budget;
  return bytes < 2 * peakBytes ? { bytes, label } : null;
}

function drawArea(context: CanvasRenderingContext2D, track: DeviceTrack, layout: TrackLayout) {
  const { width, areaPx, peakBytes } = layout;
  const budget = budgetLine(layout);
  const topOf = (bytes: number) =>
    areaPx - 2 - (bytes / Math.max(peakBytes, budget?.bytes ?? 0)) * (areaPx - 2 - HEADROOM_PX);
  const columnPx = width / track.levels.length;
  context.beginPath();
  for (const [column, bytes] of track.levels.entries()) {
    context.lineTo(column * columnPx, topOf(bytes));
    context.lineTo((column + 1) * columnPx, topOf(bytes));
  }
  context.strokeStyle = context.fillStyle = cssValue("accent");
  context.stroke();
  context.lineTo(width, topOf(0));
  context.lineTo(0, topOf(0));
  context.globalAlpha = 0.18;
  context.fill();
  context.globalAlpha = 1;

  const rule = (bytes: number, label: string, colour: string, isRight: boolean) => {
    const top = Math.round(topOf(bytes)) + 0.5;
    context.strokeStyle = context.fillStyle = cssValue(colour);
    context.beginPath();
    context.moveTo(0, top);
    context.lineTo(width, top);
    context.stroke();
    context.textAlign = isRight ? "right" : "left";
    context.fillText(label, isRight ? width - 4 : 4, top - 7);
  };
  context.setLineDash([3, 3]);
  rule(peakBytes, `peak ${formatBytes(peakBytes)}`, "muted", false);
  if (budget) rule(budget.bytes, budget.label, budget.bytes < peakBytes ? "nan" : "healthy", true);
  context.setLineDash([]);
}

export function drawTrack(
  context: CanvasRenderingContext2D,
  track: DeviceTrack,
  layout: TrackLayout,
) {
  context.font = `10.5px ${cssValue("mono")}`;
  context.textBaseline = "middle";
  if (layout.peakBytes > 0) drawArea(context, track, layout);
  context.textAlign = "left";
  const [bar, ink] = [cssValue("line-strong"), cssValue("text")];
  for (const span of track.spans) {
    const { left, right } = extentOf(span, track, layout.width);
    const top = layout.areaPx + span.row * OP_ROW_PX;
    context.fillStyle = bar;
    context.fillRect(left, top + 1, Math.max(right - left - 1, LEAST_SPAN_PX), OP_ROW_PX - 2);
    const room = Math.floor((right - left - 6) / CHARACTER_PX);
    if (room < 4) continue;
    const label = span.longest.type || span.longest.name;
    context.fillStyle = ink;
    context.fillText(
      label.length > room ? `${label.slice(0, room - 1)}…` : label,
      left + 3,
      top + OP_ROW_PX / 2 + 0.5,
    );
  }
}
