// A chart as a file for a paper: on white, with its title, axis labels, legend and notes.
import { frameOf } from "./frame.ts";
import type { Scene } from "./lines.ts";
import { type Painter, paintChart } from "./paint.ts";

const MARGIN_PX = 8;
const TICK_FONT_PX = 11;
const TEXT_FONT_PX = 12;
const TITLE_FONT_PX = 14;
const LEADING = 1.35;
/** A line's sample in the legend, with the gap after it. */
const SAMPLE_PX = 30;
const LEGEND_GAP_PX = 16;
/** A figure grows rather than leave its plot less than this. */
const LEAST_PLOT_PX = 130;
/** A PNG is at least this wide, and twice the figure's size: 300 dots an inch for a page's width. */
const LEAST_PNG_PX = 1800;
const FONTS = "Helvetica, Arial, sans-serif";
const INK = "#1c2129";
const PALETTE = { grid: "#e6e8ed", muted: "#4a5260", nan: "#c9252d", inf: "#9c5a00" };

/** Also replaces the characters that XML cannot hold at all. */
const escaped = (text: string) =>
  text
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[<>&"]/g, (c) => `&#${c.charCodeAt(0)};`);

const px = (value: number) => Number(value.toFixed(2));

function svgPainter(parts: string[]): Painter {
  return {
    path({ stroke = "none", fill = "none", width = 1, dash, opacity = 1 }, draw) {
      let d = "";
      draw({
        moveTo: (x, y) => {
          d += `M${px(x)} ${px(y)}`;
        },
        lineTo: (x, y) => {
          d += `L${px(x)} ${px(y)}`;
        },
        dot: (x, y, r) => {
          d += `M${px(x - r)} ${px(y)}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
        },
      });
      const dashes = dash?.length ? ` stroke-dasharray="${dash.join(" ")}"` : "";
      if (d)
        parts.push(
          `<path d="${d}" fill="${fill}" stroke="${stroke}" stroke-width="${width}" opacity="${opacity}"${dashes}/>`,
        );
    },
    text(text, x, y, anchor) {
      parts.push(
        `<text x="${px(x)}" y="${px(y + 4)}" text-anchor="${anchor}">${escaped(text)}</text>`,
      );
    },
    clipped({ left, top, right, bottom }, draw) {
      const rect = `<rect x="${px(left)}" y="${top}" width="${px(right - left)}" height="${bottom - top}"/>`;
      parts.push(`<clipPath id="plot">${rect}</clipPath><g clip-path="url(#plot)">`);
      draw();
      parts.push("</g>");
    },
  };
}

/** An empty label is left out. */
export type FigurePlan = {
  title: string;
  xLabel: string;
  yLabel: string;
  notes: string[];
  width: number;
  height: number;
};

export type Figure = { svg: string; width: number; height: number };

type Font = { sizePx: number; isBold?: boolean };
export type Measure = (text: string, font: Font) => number;

/** With some to spare, since the reader of an SVG may have other fonts. */
function browserMeasure(): Measure {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  return (text, { sizePx, isBold }) => {
    if (!context) return text.length * sizePx;
    context.font = `${isBold ? "bold " : ""}${sizePx}px ${FONTS}`;
    return context.measureText(text).width * 1.04;
  };
}

/** Breaks after a space or a separator, and within a word only if that alone is too long. */
function wrapped(text: string, fits: (row: string) => boolean): string[] {
  const rows: string[] = [];
  const pieces = text.split(/(?<=[\s/_])/).flatMap((word) => (fits(word) ? word : [...word]));
  for (const piece of pieces) {
    const last = rows.at(-1);
    if (last !== undefined && fits((last + piece).trimEnd())) rows[rows.length - 1] = last + piece;
    else rows.push(piece);
  }
  return rows.map((row) => row.trim()).filter(Boolean);
}

/** A figure's reader has no tooltip to ask what its markers mean. */
function markerNotesOf(scene: Scene): string[] {
  const { x, y } = frameOf(scene, { width: 0, height: 0 });
  const strokes = scene.lines.flatMap((line) => [
    { x: line.x, y: line.raw ?? line.y },
    ...(line.ghosts ?? []),
  ]);
  const has = (isMarked: (value: number) => boolean) =>
    strokes.some((points) =>
      points.x.some((at, i) => at >= x.from && at <= x.to && isMarked(points.y[i] ?? 0)),
    );
  return [
    ...(has((value) => value < y.from || value > y.to)
      ? ["Triangles mark values off the axis."]
      : []),
    ...(has(Number.isNaN) ? ["Crosses mark NaN."] : []),
  ];
}

/** The plot gets the room that the texts leave. They wrap, and are never cut off. */
export function figureOf(scene: Scene, plan: FigurePlan, measure = browserMeasure()): Figure {
  const { width } = plan;
  const inner = width - 2 * MARGIN_PX;
  const [titleFont, textFont] = [{ sizePx: TITLE_FONT_PX, isBold: true }, { sizePx: TEXT_FONT_PX }];
  const noteFont = { sizePx: TICK_FONT_PX };
  const rowsOf = (text: string, font: Font, room: number) =>
    wrapped(text, (row) => measure(row, font) <= room);
  const heightOf = (rows: unknown[], { sizePx }: Font) => rows.length * sizePx * LEADING;

  const parts: string[] = [];
  const painter = svgPainter(parts);
  function write(rows: string[], font: Font, x: number, top: number, anchor: "start" | "middle") {
    const weight = font.isBold ? ' font-weight="bold"' : "";
    const fill = font === noteFont ? PALETTE.muted : INK;
    parts.push(`<g font-size="${font.sizePx}" fill="${fill}"${weight}>`);
    for (const [i, row] of rows.entries())
      painter.text(row, x, top + (i + 0.5) * font.sizePx * LEADING, anchor);
    parts.push("</g>");
  }

  // The legend stands in columns of one width, as many as fit.
  const named = scene.lines.filter(({ label }) => label !== "");
  const widest = named.reduce((most, { label }) => Math.max(most, measure(label, textFont)), 0);
  const columnPx = widest + SAMPLE_PX + LEGEND_GAP_PX;
  const columns = Math.max(Math.floor((inner + LEGEND_GAP_PX) / columnPx), 1);
  const keys = named.map((line) => ({
    line,
    rows: rowsOf(line.label, textFont, inner - SAMPLE_PX),
  }));
  const legendPx = keys.reduce(
    (sum, { rows }, i) => sum + (i % columns === 0 ? heightOf(rows, textFont) : 0),
    0,
  );

  const title = rowsOf(plan.title, titleFont, inner);
  const notes = [...plan.notes, ...markerNotesOf(scene)].flatMap((note) =>
    rowsOf(note, noteFont, inner),
  );
  const xLabel = rowsOf(plan.xLabel, textFont, inner * 0.6);
  const plotTop = MARGIN_PX + heightOf(title, titleFont);
  const belowPx = heightOf(xLabel, textFont) + 6 + legendPx + 4 + heightOf(notes, noteFont);
  const spare = plan.height - plotTop - belowPx - MARGIN_PX;
  // A long label of the y axis takes height rather than the plot's width.
  const plotPx = Math.max(spare, LEAST_PLOT_PX, measure(plan.yLabel, textFont) / 2.5);
  const yLabel = rowsOf(plan.yLabel, textFont, plotPx - 12);
  const plotLeft = MARGIN_PX + heightOf(yLabel, textFont);
  const frame = frameOf(scene, { width: width - plotLeft - MARGIN_PX / 2, height: plotPx });
  const { box } = frame;

  write(title, titleFont, width / 2, MARGIN_PX, "middle");
  parts.push(`<g transform="translate(${px(plotLeft)} ${px(plotTop)})">`);
  paintChart(painter, frame, scene.lines, PALETTE);
  const yMiddle = plotTop + (box.top + box.bottom) / 2;
  parts.push(`</g><g transform="translate(${MARGIN_PX} ${px(yMiddle)}) rotate(-90)">`);
  write(yLabel, textFont, 0, 0, "middle");
  parts.push("</g>");
  let top = plotTop + plotPx;
  const xMiddle = Math.min(plotLeft + (box.left + box.right) / 2, MARGIN_PX + inner * 0.7);
  write(xLabel, textFont, xMiddle, top, "middle");
  top += heightOf(xLabel, textFont) + 6;

  const legendWidth = Math.min(columns, keys.length) * columnPx - LEGEND_GAP_PX;
  const legendLeft = MARGIN_PX + Math.max(inner - legendWidth, 0) / 2;
  for (const [i, { line, rows }] of keys.entries()) {
    const [left, middle] = [legendLeft + (i % columns) * columnPx, top + TEXT_FONT_PX * 0.7];
    painter.path({ stroke: line.colour, width: 2, dash: line.dash }, (pen) => {
      pen.moveTo(left, middle);
      pen.lineTo(left + SAMPLE_PX - 6, middle);
    });
    write(rows, textFont, left + SAMPLE_PX, top, "start");
    if ((i + 1) % columns === 0 || i === keys.length - 1) top += heightOf(rows, textFont);
  }
  write(notes, noteFont, MARGIN_PX, top + 4, "start");

  const height = Math.round(plotTop + plotPx + belowPx + MARGIN_PX);
  const size = `width="${width}" height="${height}"`;
  const style = `font-family="${FONTS}" font-size="${TICK_FONT_PX}" fill="${PALETTE.muted}" stroke-linejoin="round"`;
  const head = `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${width} ${height}" ${style}>`;
  const svg = [head, `<rect ${size} fill="#fff"/>`, ...parts, "</svg>\n"].join("\n");
  return { svg, width, height };
}

export const svgBlob = ({ svg }: Figure): Blob => new Blob([svg], { type: "image/svg+xml" });

export async function pngBlob(figure: Figure): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svgBlob(figure));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const scale = Math.max(Math.ceil(LEAST_PNG_PX / figure.width), 2);
  const canvas = new OffscreenCanvas(figure.width * scale, figure.height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/png" });
}
