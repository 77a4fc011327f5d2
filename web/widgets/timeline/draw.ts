// A track's picture: memory as an area, above rows of spans. Both are placed by their own times, so
// what was fetched for one zoom can be drawn at the next until its successor arrives.
import type { LaneBlocks, UseLevels } from "#api";
import { formatBytes } from "../../engine/format.ts";
import { shortOp } from "../../engine/op-names.ts";
import { PARTS } from "../../engine/step-parts.ts";
import { cssValue } from "../canvas.ts";
import type { Zoom } from "./zoom.ts";

export const SPAN_ROW_PX = 18;
const HEADROOM_PX = 16;
const LEAST_BLOCK_PX = 1;
const CHARACTER_PX = 6.4;

/** How many numbers of `LaneBlocks.blocks` stand for one block. */
const STRIDE = 7;

/** One span, or several that are too narrow to tell apart. `span` and `name` are of a long one. */
export type Block = {
  row: number;
  fromUs: number;
  toUs: number;
  count: number;
  span: number;
  name: string;
  tone: number;
};

export function blocksOf({ blocks, names }: LaneBlocks): Block[] {
  const short = names.map(shortOp);
  return Array.from({ length: blocks.length / STRIDE }, (_, i) => {
    const [row = 0, fromUs = 0, toUs = 0, count = 0, span = 0, name = 0, tone = 0] =
      blocks.subarray(i * STRIDE, (i + 1) * STRIDE);
    return { row, fromUs, toUs, count, span, name: short[name] ?? "", tone };
  });
}

/** A dashed line across the area. `colour` is the name of a CSS variable. */
export type Rule = { bytes: number; label: string; colour: string };

export type TrackLayout = {
  zoom: Zoom;
  width: number;
  /** The spans lie below this. */
  areaPx: number;
};

export function extentOf(block: Pick<Block, "fromUs" | "toUs">, { zoom, width }: TrackLayout) {
  const left = Math.max(zoom.shareAt(block.fromUs) * width, -2);
  const right = Math.min(zoom.shareAt(block.toUs) * width, width + 2);
  return { left, right: Math.max(right, left + LEAST_BLOCK_PX) };
}

/** The nearest, so that a block of one pixel can be hit. */
export function blockAt(blocks: Block[], layout: TrackLayout, x: number, y: number) {
  const row = Math.max(Math.floor((y - layout.areaPx) / SPAN_ROW_PX), 0);
  let [nearest, least]: [Block | undefined, number] = [undefined, 3];
  for (const block of blocks) {
    if (block.row !== row) continue;
    const { left, right } = extentOf(block, layout);
    const distance = Math.max(left - x, x - right, 0);
    if (distance <= least) [nearest, least] = [block, distance];
  }
  return nearest;
}

export function levelAt({ from_us, to_us, levels }: UseLevels, timeUs: number) {
  const column = Math.floor(((timeUs - from_us) / (to_us - from_us)) * levels.length);
  return levels[Math.min(column, levels.length - 1)];
}

export function drawArea(
  context: CanvasRenderingContext2D,
  { from_us, to_us, levels }: UseLevels,
  { zoom, width, areaPx }: TrackLayout,
  peakBytes: number,
  limit: Rule | null,
) {
  const topOf = (bytes: number) =>
    areaPx - 2 - (bytes / Math.max(peakBytes, limit?.bytes ?? 0)) * (areaPx - 2 - HEADROOM_PX);
  const leftOf = (column: number) =>
    zoom.shareAt(from_us + (column / levels.length) * (to_us - from_us)) * width;
  context.beginPath();
  for (const [column, bytes] of levels.entries()) {
    context.lineTo(leftOf(column), topOf(bytes));
    context.lineTo(leftOf(column + 1), topOf(bytes));
  }
  context.strokeStyle = context.fillStyle = cssValue("accent");
  context.stroke();
  context.lineTo(leftOf(levels.length), topOf(0));
  context.lineTo(leftOf(0), topOf(0));
  context.globalAlpha = 0.18;
  context.fill();
  context.globalAlpha = 1;

  const rule = ({ bytes, label, colour }: Rule, isRight: boolean) => {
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
  rule({ bytes: peakBytes, label: `peak ${formatBytes(peakBytes)}`, colour: "muted" }, false);
  if (limit) rule(limit, true);
  context.setLineDash([]);
}

export function drawBlocks(
  context: CanvasRenderingContext2D,
  blocks: Block[],
  layout: TrackLayout,
) {
  const fills = PARTS.map((part) => cssValue(`part-${part}`));
  const ink = cssValue("text");
  context.textAlign = "left";
  for (const block of blocks) {
    const { left, right } = extentOf(block, layout);
    const top = layout.areaPx + block.row * SPAN_ROW_PX;
    // A gap would part neighbours that are only merged for want of pixels.
    const gap = block.count === 1 && right - left > 3 ? 1 : 0;
    context.fillStyle = fills[block.tone] ?? ink;
    context.fillRect(left, top + 1, right - left - gap, SPAN_ROW_PX - 2);
    const room = Math.floor((right - left - 6) / CHARACTER_PX);
    if (room < 4 || block.count > 1) continue;
    const { name } = block;
    context.fillStyle = ink;
    context.fillText(
      name.length > room ? `${name.slice(0, room - 1)}…` : name,
      Math.max(left, 0) + 3,
      top + SPAN_ROW_PX / 2 + 0.5,
    );
  }
}
