import { useRef } from "preact/hooks";
import type { HeatMap as Cells, SliceLayout } from "#api";
import { formatNumber } from "../../engine/format.ts";
import type { Unit } from "../../engine/unit.ts";
import { cssValue, useCanvas } from "../canvas.ts";
import { ProblemNote } from "../controls.tsx";
import { useJob } from "../use-job.ts";
import { useSize } from "../use-size.ts";
import type { SliceRequest } from "./address.ts";
import type { GridCell } from "./axes.ts";
import { Working } from "./working.tsx";

/** A lone NaN must stay visible, so no cell is smaller. */
const SMALLEST_CELL_PX = 3;

type Props = {
  unit: Unit;
  address: SliceRequest;
  layout: SliceLayout;
  largest: number;
  onChoose: (cell: GridCell) => void;
};

function paint({ rows, columns, cells }: Cells, largest: number): OffscreenCanvas {
  const rgb = (name: string) =>
    [1, 3, 5].map((at) => Number.parseInt(cssValue(name).slice(at, at + 2), 16));
  const colours = {
    nan: rgb("nan"),
    inf: rgb("inf"),
    negative: rgb("negative"),
    positive: rgb("positive"),
  };
  const image = new ImageData(columns, rows);
  for (const [i, value] of cells.entries()) {
    const isPlain = Number.isFinite(value);
    const sign = value < 0 ? colours.negative : colours.positive;
    image.data.set(isPlain ? sign : Number.isNaN(value) ? colours.nan : colours.inf, 4 * i);
    image.data[4 * i + 3] = isPlain ? (Math.abs(value) / largest) * 255 : 255;
  }
  const canvas = new OffscreenCanvas(columns, rows);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

export function HeatMap({ unit, address, layout, largest, onChoose }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const [rows, columns] = [size.height, size.width].map((px) => Math.floor(px / SMALLEST_CELL_PX));
  const elements = layout.rows * layout.columns;
  const { step, problem } = useJob(
    rows ? unit : undefined,
    "tensor.heat_map",
    { of: address, rows, columns },
    [address, rows, columns],
  );
  const cells = step?.value;
  const draw = (context: CanvasRenderingContext2D) => {
    context.imageSmoothingEnabled = false;
    if (cells?.cells.length)
      context.drawImage(paint(cells, largest), 0, 0, size.width, size.height);
  };
  useCanvas(canvas, size, draw, [cells, largest]);

  const onClick = ({ offsetX, offsetY }: MouseEvent) => {
    const along = (share: number, count: number) => Math.min(Math.floor(share * count), count - 1);
    onChoose({
      row: along(offsetY / size.height, layout.rows),
      column: along(offsetX / size.width, layout.columns),
    });
  };
  const isReduced = cells && cells.cells.length < elements;
  return (
    <div class="heat-map stack">
      <ProblemNote problem={problem} />
      <canvas ref={canvas} role="img" aria-label="Heat map of the tensor" onClick={onClick} />
      <p class="muted">
        {formatNumber(-largest, 3)} <span class="heat-scale" /> {formatNumber(largest, 3)}
        <span class="flag is-nan">NaN</span>
        <span class="flag is-inf">Inf</span>
        {isReduced && "Each cell shows its area's largest magnitude."}
        {step && !step.is_done && <Working label="Drawing" share={step.progress} />}
      </p>
    </div>
  );
}
