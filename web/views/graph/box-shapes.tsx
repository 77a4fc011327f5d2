// One box of the picture. wasm/features/graph/captions.cc sizes boxes for the type that is set here.
import type { GraphBox } from "#api";
import { counted, formatCount } from "../../engine/format.ts";
import type { Palette } from "./colours.ts";

export const TITLE_PX = 11.5;
export const SMALL_PX = 10;
const ARROW_ROOM_PX = 8;
const TITLE_ADVANCE = 7;
const SMALL_ADVANCE = 6.1;

type Props = { box: GraphBox; palette: Palette; isSelected: boolean; hasText: boolean };

const pillWidth = (text: string) => text.length * SMALL_ADVANCE + 8;

function Pill(props: { right: number; y: number; text: string; colour: string; palette: Palette }) {
  const { right, y, text, colour, palette } = props;
  const width = pillWidth(text);
  return (
    <g class="graph-note">
      <rect
        x={right - width}
        y={y - 7}
        {...{ width }}
        height={13}
        rx={6.5}
        fill={palette.surface}
        stroke={colour}
      />
      <text x={right - width / 2} y={y + 3} font-size={SMALL_PX} text-anchor="middle">
        {text}
      </text>
    </g>
  );
}

/** What a folded group holds, by category. */
function ShareBar({ box, palette }: Pick<Props, "box" | "palette">) {
  const total = box.shares.reduce((sum, share) => sum + share, 0);
  let x = 10;
  return box.shares.map((share, i) => {
    const width = share && ((box.width - 20) * share) / total;
    x += width;
    return (
      share > 0 && (
        <rect
          key={i}
          x={x - width}
          y={box.height - 7}
          width={width}
          height={3}
          fill={palette.colours[i]}
        />
      )
    );
  });
}

export function Frame({ box, palette, isSelected }: Props) {
  return (
    <rect
      width={box.width}
      height={box.height}
      rx={9}
      fill={palette.panel}
      stroke={isSelected ? palette.accent : palette.border}
      stroke-width={isSelected ? 2 : 1}
    />
  );
}

/** Drawn after the lines, which may pass under it. */
export function FrameTitle({ box, palette }: Props) {
  const halo = { stroke: palette.panel, "stroke-width": 5, "paint-order": "stroke" };
  const note = palette.paintOf(box);
  return (
    <>
      <g data-toggles="true">
        <rect width={24} height={26} fill="none" pointer-events="all" />
        <path d="M9 12.5l4 4l4 -4" fill="none" stroke={palette.muted} stroke-width={1.5} />
      </g>
      <text x={24} y={18} font-weight={600} {...halo}>
        {box.title}
        <tspan dx={TITLE_ADVANCE} font-size={SMALL_PX} font-weight={400} fill={palette.muted}>
          {box.subtitle}
        </tspan>
      </text>
      {note?.note && (
        <Pill right={box.width - 8} y={0} text={note.note} colour={note.colour} palette={palette} />
      )}
    </>
  );
}

export function ClosedBox({ box, palette, isSelected, hasText }: Props) {
  const { width, height, kind } = box;
  const paint = palette.paintOf(box);
  const isGroup = kind !== "node";
  const shape = { width, height, rx: isGroup ? 9 : 4 };
  const border = paint?.colour ?? (isGroup ? palette.muted : palette.border);
  const ring = isSelected ? palette.accent : box.side !== "none" && palette.sides[box.side];
  const middle = width / 2 + (isGroup || box.function !== null ? 5 : 0);
  return (
    <>
      {(kind === "series" || kind === "part") && (
        <rect {...shape} x={4} y={-4} fill={palette.raised} stroke={border} stroke-opacity={0.6} />
      )}
      <rect {...shape} fill={palette.raised} />
      <rect
        {...shape}
        fill={paint?.colour ?? palette.muted}
        fill-opacity={paint?.opacity ?? (isGroup ? 0.07 : 0)}
        stroke={border}
        stroke-opacity={0.8}
      />
      {ring && (
        <rect
          x={-3}
          y={-3}
          width={width + 6}
          height={height + 6}
          rx={shape.rx + 3}
          fill="none"
          stroke={ring}
          stroke-width={isSelected ? 2.5 : 1.25}
        />
      )}
      {hasText && (
        <>
          <text x={middle} y={15} text-anchor="middle" font-weight={isGroup ? 600 : 400}>
            {box.title}
          </text>
          <text x={middle} y={28.5} text-anchor="middle" font-size={SMALL_PX} fill-opacity={0.75}>
            {box.subtitle}
          </text>
          {isGroup && <ShareBar box={box} palette={palette} />}
          {(isGroup || box.function !== null) && (
            <g data-toggles="true">
              <rect width={17} height={height} fill="none" pointer-events="all" />
              <path
                d={isGroup ? "M7 7l4 4l-4 4" : "M4 7l4 4l-4 4M8 7l4 4l-4 4"}
                fill="none"
                stroke={palette.muted}
                stroke-width={1.5}
              />
            </g>
          )}
          {box.merged > 0 && (
            <circle cx={0} cy={height / 2} r={3} fill={palette.surface} stroke={border}>
              <title>{`${counted(box.merged, "helper")}, such as constants, among its inputs`}</title>
            </circle>
          )}
          {paint?.note && (
            <Pill
              right={Math.max(width + 6, width / 2 + ARROW_ROOM_PX + pillWidth(paint.note))}
              y={-2}
              text={paint.note}
              colour={paint.colour}
              palette={palette}
            />
          )}
          {box.hidden_links > 0 && (
            <g>
              <title>{`Edges with ${counted(box.hidden_links, "other")} are not drawn. Select it to see them.`}</title>
              <Pill
                right={width + 10}
                y={height + 1}
                text={`+${formatCount(box.hidden_links)}`}
                colour={palette.border}
                palette={palette}
              />
            </g>
          )}
        </>
      )}
    </>
  );
}
