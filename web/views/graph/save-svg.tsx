import { render } from "preact";
import type { GraphScene } from "#api";
import { download } from "../../widgets/download.ts";
import { paletteOf } from "./colours.ts";
import { Picture } from "./picture.tsx";

const MARGIN_PX = 24;

/** Saves all of the scene as it is folded now, whatever part of it is on screen. */
export function saveSvg(scene: GraphScene, fades: boolean, name: string): void {
  const palette = paletteOf(scene);
  const size = { width: scene.width + 2 * MARGIN_PX, height: scene.height + 2 * MARGIN_PX };
  const holder = document.createElement("div");
  render(
    <svg {...size} viewBox={`${-MARGIN_PX} ${-MARGIN_PX} ${size.width} ${size.height}`}>
      <title>{name}</title>
      <rect {...size} x={-MARGIN_PX} y={-MARGIN_PX} fill={palette.surface} />
      <Picture scene={scene} palette={palette} hasText fades={fades} />
    </svg>,
    holder,
  );
  const text = [...holder.children]
    .map((svg) => new XMLSerializer().serializeToString(svg))
    .join("");
  render(null, holder);
  // XML has no way to spell these, though a name may hold them.
  const sound = text.replace(/[^\t\n\r -\u{FFFD}\u{10000}-\u{10FFFF}]/gu, "\uFFFD");
  download(new Blob([sound], { type: "image/svg+xml" }), `${name}.svg`);
}
