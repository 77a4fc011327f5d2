import { useRef } from "preact/hooks";
import type { GraphScene } from "#api";
import { useCanvas } from "../../widgets/canvas.ts";
import type { Rect } from "./camera.ts";
import type { Palette } from "./colours.ts";

const LARGEST = { width: 150, height: 170 };
const SMALLEST_PX = 44;

type Props = {
  scene: GraphScene;
  palette: Palette;
  visible: Rect;
  onPoint: (x: number, y: number) => void;
};

export function Minimap({ scene, palette, visible, onPoint }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  // A long chain would be a hair, so each axis has a scale of its own.
  const scale = Math.min(LARGEST.width / scene.width, LARGEST.height / scene.height);
  const width = Math.max(Math.round(scene.width * scale), SMALLEST_PX);
  const height = Math.max(Math.round(scene.height * scale), SMALLEST_PX);
  const [sx, sy] = [width / scene.width, height / scene.height];

  useCanvas(
    canvas,
    { width, height },
    (context) => {
      for (const [id, box] of scene.boxes.entries()) {
        const isSelected = id === scene.selected;
        const colour = (!box.is_open && palette.paintOf(box)?.colour) || palette.muted;
        context.fillStyle = isSelected ? palette.accent : colour;
        context.globalAlpha = box.is_open ? 0.13 : 0.8;
        context.fillRect(
          box.x * sx,
          box.y * sy,
          Math.max(box.width * sx, 1),
          Math.max(box.height * sy, 1),
        );
      }
    },
    [scene, palette],
  );

  function point(event: PointerEvent) {
    const box = canvas.current?.getBoundingClientRect();
    if (event.buttons !== 1 || !box) return;
    canvas.current?.setPointerCapture(event.pointerId);
    const within = (at: number, extent: number) => Math.min(Math.max(at, 0), extent);
    onPoint(
      within(event.clientX - box.left, width) / sx,
      within(event.clientY - box.top, height) / sy,
    );
  }

  const [left, top] = [Math.max(visible.x * sx, -3), Math.max(visible.y * sy, -3)];
  const right = Math.min((visible.x + visible.width) * sx, width + 3);
  const bottom = Math.min((visible.y + visible.height) * sy, height + 3);
  const pixels = (value: number) => `${value}px`;
  return (
    <div class="graph-minimap">
      <canvas
        ref={canvas}
        role="img"
        aria-label="Minimap"
        style={{ width: pixels(width), height: pixels(height) }}
        onPointerDown={point}
        onPointerMove={point}
      />
      <span
        style={{
          left: pixels(left),
          top: pixels(top),
          width: pixels(Math.max(right - left, 3)),
          height: pixels(Math.max(bottom - top, 3)),
        }}
      />
    </div>
  );
}
