import { useEffect, useRef } from "preact/hooks";
import { EmptyState } from "../../widgets/controls.tsx";
import { type PoseProps, poseHandlers } from "../../widgets/pose.ts";
import { useSize } from "../../widgets/use-size.ts";
import { currentStage, type Subject } from "./stage.ts";

const HELP =
  "Drag or use the arrow keys to turn, with Shift to move. " +
  "Click and scroll, or press + and -, to zoom. Home resets.";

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

  return (
    <canvas
      ref={canvas}
      role="img"
      tabIndex={0}
      aria-label={`Mesh ${label}`}
      title={HELP}
      {...poseHandlers({ onPose, radiusPx: size.height / 2, sharesWheel: true })}
    />
  );
}
