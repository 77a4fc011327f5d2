import type { ComponentType } from "preact";
import type { GraphBox, GraphJump, GraphLine, GraphScene } from "#api";
import { ClosedBox, Frame, FrameTitle, SMALL_PX, TITLE_PX } from "./box-shapes.tsx";
import { overlap, type Rect } from "./camera.ts";
import type { Palette } from "./colours.ts";

const ARROW_PX = 6;
const FADED = 0.28;

/** Each step leaves and arrives vertically. */
export function pathOf(route: number[], shortening = 0): string {
  let path = `M${route[0]} ${route[1]}`;
  for (let i = 2; i < route.length; i += 2) {
    const [x0 = 0, y0 = 0, x = 0, end = 0] = route.slice(i - 2, i + 2);
    const y = i + 2 === route.length ? end - Math.sign(end - y0) * shortening : end;
    const middle = (y0 + y) / 2;
    path += x === x0 ? `V${y}` : `C${x0} ${middle} ${x} ${middle} ${x} ${y}`;
  }
  return path;
}

function boundsOf(route: number[]): Rect {
  const xs = route.filter((_, i) => i % 2 === 0);
  const [x, first = 0, last = 0] = [Math.min(...xs), route[1], route.at(-1)];
  return {
    x,
    y: Math.min(first, last),
    width: Math.max(...xs) - x,
    height: Math.abs(last - first),
  };
}

function Line({ line, palette, fades }: { line: GraphLine; palette: Palette; fades: boolean }) {
  const { route, side, has_arrow } = line;
  const colour = palette.sides[side];
  const [y0 = 0, x = 0, y = 0] = route.slice(-3);
  const back = -Math.sign(y - y0) * ARROW_PX;
  return (
    <g class="graph-line" data-side={side} opacity={side !== "none" ? 1 : fades ? FADED : 0.7}>
      <path
        d={pathOf(route, has_arrow ? ARROW_PX - 1 : 0)}
        fill="none"
        stroke={colour}
        stroke-width={side === "none" ? 1.1 : 2}
        stroke-dasharray={line.is_control ? "4 3" : undefined}
      />
      {has_arrow && <path d={`M${x} ${y}l-3.5 ${back}h7z`} fill={colour} />}
    </g>
  );
}

/** From side to side, since it keeps to no layers. */
function Jump({ jump, scene, palette }: { jump: GraphJump; scene: GraphScene; palette: Palette }) {
  const [from, to] = [scene.boxes[jump.from], scene.boxes[jump.to]];
  if (!from || !to) return null;
  const portOf = (box: GraphBox, other: GraphBox) => {
    const way = other.x + other.width < box.x ? -1 : 1;
    return { x: box.x + (way > 0 ? box.width + 3 : -3), y: box.y + box.height / 2, way };
  };
  const [a, b] = [portOf(from, to), portOf(to, from)];
  const bulge = Math.max(Math.abs(a.x - b.x) / 2, 50);
  const colour = palette.sides[jump.side];
  return (
    <g class="graph-jump" opacity={0.75} pointer-events="none">
      <path
        d={`M${a.x} ${a.y}C${a.x + a.way * bulge} ${a.y} ${b.x + b.way * bulge} ${b.y} ${b.x} ${b.y}`}
        fill="none"
        stroke={colour}
        stroke-dasharray="1.5 3"
        stroke-width={1.5}
      />
      <path d={`M${b.x} ${b.y}l${b.way * ARROW_PX} -3.5v7z`} fill={colour} />
    </g>
  );
}

type Props = {
  scene: GraphScene;
  palette: Palette;
  /** What lies outside is left out. */
  window?: Rect;
  hasText: boolean;
  /** Whether what is neither upstream nor downstream of the selection fades. */
  fades: boolean;
};

/** The whole scene, for the screen and for saving alike. */
export function Picture({ scene, palette, window, hasText, fades }: Props) {
  const shows = (rect: Rect) => !window || overlap(window, rect);
  const lines = [...scene.lines.entries()].filter(([, line]) => shows(boundsOf(line.route)));
  const boxes = [...scene.boxes.entries()].filter(([, box]) => shows(box));
  const isInSelection = (id: number | null): boolean =>
    id !== null && (id === scene.selected || isInSelection(scene.boxes[id]?.parent ?? null));

  const layer = (isOpen: boolean, Shape: ComponentType<Parameters<typeof Frame>[0]>) =>
    boxes.map(
      ([id, box]) =>
        box.is_open === isOpen && (
          <g
            key={box.key}
            class={Shape === FrameTitle ? "graph-title" : "graph-box"}
            data-box={id}
            data-key={box.key}
            data-side={box.side}
            transform={`translate(${box.x} ${box.y})`}
            opacity={
              fades && !isOpen && box.side === "none" && !isInSelection(id) ? FADED : undefined
            }
          >
            {Shape === ClosedBox && box.kind === "node" && <title>{box.key}</title>}
            <Shape
              box={box}
              palette={palette}
              isSelected={id === scene.selected}
              hasText={hasText}
            />
          </g>
        ),
    );

  return (
    <g font-family={palette.font} font-size={TITLE_PX} fill={palette.text}>
      {layer(true, Frame)}
      <g pointer-events="none">
        {lines.map(([id, line]) => (
          <Line key={id} line={line} palette={palette} fades={fades} />
        ))}
      </g>
      {scene.jumps.map((jump, i) => (
        <Jump key={i} jump={jump} scene={scene} palette={palette} />
      ))}
      <g
        font-size={SMALL_PX}
        fill={palette.muted}
        stroke={palette.surface}
        stroke-width={3}
        stroke-opacity={0.8}
        paint-order="stroke"
        pointer-events="none"
      >
        {lines.map(
          ([id, { label, label_x, label_y, side }]) =>
            hasText &&
            label && (
              <text
                key={id}
                class="graph-label"
                x={label_x}
                y={label_y + 2}
                opacity={fades && side === "none" ? FADED : undefined}
              >
                {label}
              </text>
            ),
        )}
      </g>
      {layer(false, ClosedBox)}
      {hasText && layer(true, FrameTitle)}
    </g>
  );
}
