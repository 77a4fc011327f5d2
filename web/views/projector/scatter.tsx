import { RotateCcw, ZoomIn, ZoomOut } from "lucide-preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { useCanvas } from "../../widgets/canvas.ts";
import { IconButton } from "../../widgets/controls.tsx";
import { FIRST_POSE, poseHandlers, zoomed } from "../../widgets/pose.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { useSize } from "../../widgets/use-size.ts";
import { drawMarks, drawPoints, drawSprites, SPRITE_PX } from "./draw.ts";
import { frameOf, Screen } from "./screen.ts";
import { chosenPoint, showsNames, showsSprites } from "./settings.ts";
import type { Labels } from "./use-labels.ts";

const REACH_PX = 14;
const CLICK_PX = 4;

type Props = {
  description: string;
  places: Float32Array;
  isFlat: boolean;
  labels: Labels;
  /** The points that stand out, if some do, and those of them whose names come first. */
  mask: Uint8Array | null;
  notable: number[];
};

export function Scatter({ description, places, isFlat, labels, mask, notable }: Props) {
  const [under, over] = [useRef<HTMLCanvasElement>(null), useRef<HTMLCanvasElement>(null)];
  const size = useSize(over);
  const [pose, onPose] = useState(FIRST_POSE);
  const [hovered, setHovered] = useState(-1);
  const pressedAt = useRef([0, 0]);
  const frame = useMemo(() => frameOf(places, isFlat, size), [places, isFlat, size]);
  const screen = useMemo(() => new Screen(places, { frame, pose, isFlat, size }), [frame, pose]);

  const { colours, namesOf } = labels;
  const sprites = showsSprites.value ? labels.sprites : null;
  const pictured = useMemo(() => {
    const [width, height] = sprites?.sizeWithin(SPRITE_PX) ?? [0, 0];
    return sprites ? screen.spread(width + 5, height + 5, mask) : [];
  }, [screen, sprites, mask]);
  useCanvas(
    under,
    size,
    (context) => {
      drawPoints(context, screen, { colours, mask });
      if (sprites) drawSprites(context, screen, { colours, sprites, points: pictured });
    },
    [screen, colours, mask, pictured],
  );

  const namesMany = showsNames.value && labels.columns.length > 0 && !sprites;
  const named = useMemo(
    () =>
      namesMany
        ? [...notable, ...(mask ? screen.spread(60, 18, mask) : screen.spread(110, 50, null))]
        : [],
    [screen, namesMany, mask, notable],
  );
  const ringed = [hovered, chosenPoint.value].filter((point) => point >= 0);
  const names = useQuery(() => namesOf([...ringed, ...named]), [namesOf, named, String(ringed)]);
  const gapPx = sprites ? SPRITE_PX * 0.8 : 7;
  useCanvas(
    over,
    size,
    (context) => {
      drawMarks(context, screen, { ringed, names: names.value ?? new Map(), gapPx });
    },
    [screen, names, gapPx, String(ringed)],
  );

  function pointAt({ offsetX, offsetY }: MouseEvent): number {
    const bright = mask ? screen.visible.filter((point) => mask[point]) : [];
    for (const points of [pictured, bright, screen.visible]) {
      const point = screen.nearest(points, offsetX, offsetY, REACH_PX);
      if (point >= 0) return point;
    }
    return -1;
  }
  const handlers = poseHandlers({ onPose, radiusPx: frame.radiusPx, isFlat });
  const turn = isFlat ? "move" : "turn, with Shift to move";
  return (
    <div class="scatter">
      <canvas ref={under} />
      <canvas
        ref={over}
        role="img"
        tabIndex={0}
        class={hovered >= 0 ? "is-on-point" : ""}
        aria-label={`${description}. Arrow keys ${turn}; + and - zoom; Home resets.`}
        {...handlers}
        onPointerDown={(event) => {
          pressedAt.current = [event.offsetX, event.offsetY];
          handlers.onPointerDown(event);
        }}
        onPointerMove={(event) => {
          handlers.onPointerMove(event);
          setHovered(event.buttons === 0 ? pointAt(event) : -1);
        }}
        onPointerLeave={() => setHovered(-1)}
        onClick={(event) => {
          const [x = 0, y = 0] = pressedAt.current;
          if (Math.hypot(event.offsetX - x, event.offsetY - y) < CLICK_PX)
            chosenPoint.value = pointAt(event);
        }}
      />
      <div class="scatter-buttons">
        <IconButton
          icon={ZoomIn}
          label="Zoom in"
          onClick={() => onPose((old) => zoomed(old, 1.5))}
        />
        <IconButton
          icon={ZoomOut}
          label="Zoom out"
          onClick={() => onPose((old) => zoomed(old, 1 / 1.5))}
        />
        <IconButton
          icon={RotateCcw}
          label="Reset the camera"
          disabled={pose === FIRST_POSE}
          onClick={() => onPose(FIRST_POSE)}
        />
      </div>
    </div>
  );
}
