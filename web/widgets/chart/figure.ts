// A chart as a file for a report: on white, with its title, axis labels and legend.
import { frameOf } from "./frame.ts";
import type { Scene } from "./lines.ts";
import { type Painter, paintChart } from "./paint.ts";

export const FIGURE_WIDTH_PX = 900;
const PLOT = { left: 30, top: 34, width: FIGURE_WIDTH_PX - 40, height: 400 };
const LEGEND_ROW_PX = 18;
const PNG_SCALE = 2;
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

export type Figure = { svg: string; height: number };

/** Each of `notes` gets a line below the legend. */
export function figureOf(scene: Scene, title: string, yName: string, notes: string[] = []): Figure {
  const parts: string[] = [];
  const painter = svgPainter(parts);
  parts.push(
    `<text x="${FIGURE_WIDTH_PX / 2}" y="24" text-anchor="middle" font-size="15" font-weight="bold" fill="#1c2129">${escaped(title)}</text>`,
  );
  parts.push(`<g transform="translate(${PLOT.left} ${PLOT.top})">`);
  const frame = frameOf(scene, PLOT);
  paintChart(painter, frame, scene.lines, PALETTE);
  painter.text(scene.xName, (frame.box.left + frame.box.right) / 2, PLOT.height + 10, "middle");
  parts.push(`</g><g transform="translate(16 ${PLOT.top + PLOT.height / 2}) rotate(-90)">`);
  painter.text(scene.isLog ? `${yName} (log scale)` : yName, 0, 0, "middle");
  parts.push("</g>");

  let [left, top] = [PLOT.left, PLOT.top + PLOT.height + 36];
  for (const { label, colour, dash } of scene.lines) {
    const width = 48 + label.length * 6.6;
    if (left > PLOT.left && left + width > FIGURE_WIDTH_PX)
      [left, top] = [PLOT.left, top + LEGEND_ROW_PX];
    painter.path({ stroke: colour, width: 2, dash }, (pen) => {
      pen.moveTo(left, top);
      pen.lineTo(left + 22, top);
    });
    painter.text(label, left + 28, top, "start");
    left += width;
  }
  for (const note of notes) {
    top += LEGEND_ROW_PX;
    painter.text(note, PLOT.left, top, "start");
  }
  const height = top + LEGEND_ROW_PX;
  const size = `width="${FIGURE_WIDTH_PX}" height="${height}"`;
  const style = `font-family="Helvetica, Arial, sans-serif" font-size="12" fill="${PALETTE.muted}" stroke-linejoin="round"`;
  const head = `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${FIGURE_WIDTH_PX} ${height}" ${style}>`;
  return { svg: [head, `<rect ${size} fill="#fff"/>`, ...parts, "</svg>\n"].join("\n"), height };
}

export const svgBlob = ({ svg }: Figure): Blob => new Blob([svg], { type: "image/svg+xml" });

export async function pngBlob(figure: Figure): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svgBlob(figure));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(FIGURE_WIDTH_PX * PNG_SCALE, figure.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/png" });
}
