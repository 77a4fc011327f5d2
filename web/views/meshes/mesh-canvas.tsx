import { useEffect, useRef } from "preact/hooks";
import { EmptyState } from "../../widgets/controls.tsx";
import { useSize } from "../../widgets/use-size.ts";
import { currentStage, FIRST_POSE, type Pose, type Subject } from "./stage.ts";

const HELP =
  "Drag or use the arrow keys to turn, with Shift to move. " +
  "Click and scroll, or press + and -, to zoom. Home resets.";
const RADIANS_PER_PIXEL = 0.01;
const KEY_PIXELS = 15;
const KEY_ZOOM = 1.2;

export type PoseProps = { pose: Pose; onPose: (change: (pose: Pose) => Pose) => void };

const clamp = (value: number, least: number, most: number) =>
  Math.min(Math.max(value, least), most);

export function MeshCanvas({
  label,
  pose,
  onPose,
  ...subject
}: Subject & PoseProps & { label: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const { mesh, colour, asPoints } = subject;

  useEffect(() => () => currentStage()?.release(mesh), [mesh]);
  useEffect(() => {
    if (canvas.current && size.width > 0) currentStage()?.draw(canvas.current, size, subject, pose);
  }, [mesh, colour, asPoints, pose, size]);

  if (!currentStage()) {
    return <EmptyState>Meshes need WebGL 2, which this browser does not offer.</EmptyState>;
  }

  const zoomBy = (factor: number) =>
    onPose((old) => ({ ...old, zoom: clamp(old.zoom * factor, 0.2, 200) }));

  function dragBy(right: number, down: number, moves: boolean) {
    onPose((old) => {
      const unit = 2 / size.height / old.zoom;
      if (moves) return { ...old, x: old.x + right * unit, y: old.y - down * unit };
      const pitch = clamp(old.pitch + down * RADIANS_PER_PIXEL, -Math.PI / 2, Math.PI / 2);
      return { ...old, yaw: old.yaw + right * RADIANS_PER_PIXEL, pitch };
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    const action = {
      ArrowLeft: () => dragBy(-KEY_PIXELS, 0, event.shiftKey),
      ArrowRight: () => dragBy(KEY_PIXELS, 0, event.shiftKey),
      ArrowUp: () => dragBy(0, -KEY_PIXELS, event.shiftKey),
      ArrowDown: () => dragBy(0, KEY_PIXELS, event.shiftKey),
      "+": () => zoomBy(KEY_ZOOM),
      "=": () => zoomBy(KEY_ZOOM),
      "-": () => zoomBy(1 / KEY_ZOOM),
      Home: () => onPose(() => FIRST_POSE),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // The wheel scrolls the page past a mesh that has not been clicked. A pinch comes with Ctrl.
  function onWheel(event: WheelEvent) {
    if (document.activeElement !== canvas.current && !event.ctrlKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-clamp(event.deltaY, -100, 100) / 400));
  }

  return (
    <canvas
      ref={canvas}
      role="img"
      tabIndex={0}
      aria-label={`Mesh ${label}`}
      title={HELP}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => {
        if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
        dragBy(event.movementX, event.movementY, event.shiftKey || event.buttons !== 1);
      }}
      onWheel={onWheel}
      onKeyDown={onKeyDown}
    />
  );
}
