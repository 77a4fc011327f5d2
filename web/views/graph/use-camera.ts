import { useRef, useState } from "preact/hooks";
import type { GraphBox, GraphScene } from "#api";
import type { Size } from "../../widgets/use-size.ts";
import { type Camera, following, opening, revealing } from "./camera.ts";

const selectedIn = (scene: GraphScene) => scene.boxes[scene.selected ?? -1];

/** Where the picture begins: at the top, and else on the left, where the main piece is. */
export function firstBox({ boxes }: GraphScene): GraphBox | undefined {
  const lateness = ({ x, y }: GraphBox) => y + x / 20;
  return boxes.filter((box) => !box.is_open).sort((a, b) => lateness(a) - lateness(b))[0];
}

function nextCamera(camera: Camera, before: GraphScene, scene: GraphScene, screen: Size): Camera {
  const box = selectedIn(scene);
  const hasMoved = before.width !== scene.width || before.height !== scene.height;
  if (!box) return hasMoved ? opening(scene, firstBox(scene), screen) : camera;
  const old = before.boxes.find(({ key }) => key === box.key);
  if (!hasMoved && selectedIn(before)?.key === box.key) return camera;
  // A click on a frame that fills the screen must not throw the user to its top.
  if (!hasMoved && box.is_open && old?.is_open) return camera;
  return revealing(old ? following(camera, old, box) : camera, box, screen);
}

/** A camera that starts on what matters, and keeps the selection in sight as the scene changes. */
export function useCamera(scene: GraphScene, screen: Size) {
  const [, redraw] = useState(0);
  const state = useRef<{ camera: Camera; scene?: GraphScene }>({
    camera: { x: 0, y: 0, zoom: 1 },
  }).current;
  if (screen.width > 0 && state.scene !== scene) {
    const box = selectedIn(scene);
    const start = opening(scene, firstBox(scene), screen);
    if (state.scene) state.camera = nextCamera(state.camera, state.scene, scene, screen);
    else state.camera = box ? revealing(start, box, screen) : start;
    state.scene = scene;
  }
  function move(change: (camera: Camera) => Camera) {
    state.camera = change(state.camera);
    redraw((count) => count + 1);
  }
  return [state.camera, move] as const;
}

export type Move = ReturnType<typeof useCamera>[1];
