import { Maximize, ZoomIn, ZoomOut } from "lucide-preact";
import { useMemo, useRef } from "preact/hooks";
import type { GraphScene } from "#api";
import { theme } from "../../state/settings.ts";
import { IconButton } from "../../widgets/controls.tsx";
import { useSize } from "../../widgets/use-size.ts";
import { centredOn, fitted, type Rect, visibleRect, zoomed } from "./camera.ts";
import { paletteOf } from "./colours.ts";
import { boxTowards, DIRECTIONS } from "./keys.ts";
import { Legend } from "./legend.tsx";
import { Minimap } from "./minimap.tsx";
import { Picture } from "./picture.tsx";
import { activate, select } from "./settings.ts";
import { firstBox, useCamera } from "./use-camera.ts";
import { useGestures } from "./use-gestures.ts";

const ZOOM_STEP = 1.3;
const PAN_STEP_PX = 80;
const SMALLEST_WITH_TEXT = 0.3;

/** Somewhat more than is visible, in steps, so that most moves only change a transform. */
function windowAround({ x, y, width, height }: Rect): Rect {
  const cell = 2 ** Math.ceil(Math.log2(Math.max(width, height, 1) / 4));
  const [left, top] = [Math.floor(x / cell) * cell, Math.floor(y / cell) * cell];
  return { x: left - cell / 2, y: top - cell / 2, width: 6 * cell, height: 6 * cell };
}

export function Stage({ scene, fades }: { scene: GraphScene; fades: boolean }) {
  const area = useRef<HTMLDivElement>(null);
  const screen = useSize(area);
  const [camera, move] = useCamera(scene, screen);
  const gestures = useGestures(move);
  const palette = useMemo(() => paletteOf(scene), [scene, theme.value]);
  const visible = visibleRect(camera, screen);
  const window = windowAround(visible);
  const hasText = camera.zoom >= SMALLEST_WITH_TEXT;
  const picture = useMemo(
    () => <Picture {...{ scene, palette, window, hasText, fades }} />,
    [scene, palette, window.x, window.y, window.width, hasText, fades],
  );
  const selected = scene.boxes[scene.selected ?? -1];
  const zoomBy = (factor: number) =>
    move((now) => zoomed(now, factor, screen.width / 2, screen.height / 2));
  const fit = () => move(() => fitted(scene, screen));

  // The first click of two may move the picture, so the second goes to the box of the first.
  const clicked = useRef({ key: "", hasToggled: false }).current;
  function onClick(event: MouseEvent) {
    if (gestures.hasDragged() || event.detail > 2) return;
    const target = event.target as Element;
    if (event.detail < 2) {
      clicked.key = target.closest("[data-key]")?.getAttribute("data-key") ?? "";
      clicked.hasToggled = target.closest("[data-toggles]") !== null;
    }
    const box = scene.boxes.find(({ key }) => key === clicked.key);
    if (box && (event.detail === 2) !== clicked.hasToggled) activate(scene, box);
    else if (event.detail < 2) select(scene, clicked.key);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const direction = DIRECTIONS[event.key];
    const actions: Record<string, () => unknown> = {
      "+": () => zoomBy(ZOOM_STEP),
      "=": () => zoomBy(ZOOM_STEP),
      "-": () => zoomBy(1 / ZOOM_STEP),
      f: fit,
      Enter: () => selected && activate(scene, selected),
      Escape: () => select(scene, scene.boxes[selected?.parent ?? -1]?.key ?? ""),
    };
    if (direction && event.shiftKey) {
      const [dx, dy] = direction;
      move(({ x, y, zoom }) => ({ x: x - dx * PAN_STEP_PX, y: y - dy * PAN_STEP_PX, zoom }));
    } else if (direction) {
      const next = selected ? boxTowards(scene, selected, direction) : firstBox(scene);
      if (next) select(scene, next.key);
    } else if (actions[event.key]) actions[event.key]?.();
    else return;
    event.preventDefault();
  }

  const showsAll =
    visible.x <= 0 &&
    visible.y <= 0 &&
    visible.x + visible.width >= scene.width &&
    visible.y + visible.height >= scene.height;
  return (
    <div class="graph-stage stack">
      <div class="graph-area">
        <div
          ref={area}
          class="graph-canvas"
          role="application"
          aria-label="Graph. Arrows select, Enter unfolds, Escape goes up, plus and minus zoom."
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys as a whole.
          tabIndex={0}
          onClick={onClick}
          onKeyDown={onKeyDown}
          {...gestures.handlers}
        >
          <svg aria-hidden="true">
            {screen.width > 0 && (
              <g transform={`translate(${camera.x} ${camera.y}) scale(${camera.zoom})`}>
                {picture}
              </g>
            )}
          </svg>
        </div>
        {!showsAll && screen.width > 0 && (
          <Minimap
            {...{ scene, palette, visible }}
            onPoint={(x, y) =>
              move(({ zoom }) => centredOn({ x, y, width: 0, height: 0 }, screen, zoom))
            }
          />
        )}
      </div>
      <footer>
        <Legend scene={scene} palette={palette} />
        <IconButton
          icon={ZoomOut}
          label="Zoom out (-, or Ctrl and the wheel)"
          onClick={() => zoomBy(1 / ZOOM_STEP)}
        />
        <output
          aria-label="Zoom"
          aria-live="off"
        >{`${Math.max(Math.round(camera.zoom * 100), 1)}%`}</output>
        <IconButton icon={ZoomIn} label="Zoom in (+)" onClick={() => zoomBy(ZOOM_STEP)} />
        <IconButton icon={Maximize} label="Fit to the screen (F)" onClick={fit} />
      </footer>
    </div>
  );
}
