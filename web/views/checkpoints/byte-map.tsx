// Where the bytes go: nested rectangles whose areas are the sizes of objects.
import { useMemo, useRef } from "preact/hooks";
import type { ByteTile } from "#api";
import { formatBytes } from "../../engine/format.ts";
import type { Unit } from "../../engine/unit.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { type Size, useSize } from "../../widgets/use-size.ts";
import { select } from "./selection.ts";
import { type Rectangle, squarify } from "./squarify.ts";

const TITLE_PX = 17;
const PADDING_PX = 2;
/** A smaller rectangle has no room for a title and for what is in it. */
const SMALLEST_FRAME_PX = 44;

type Placed = ByteTile & { at: Rectangle; path: string; isFrame: boolean };

function place(tiles: ByteTile[], size: Size): Placed[] {
  const childrenOf = tiles.map((): number[] => []);
  for (const [i, { parent }] of tiles.entries()) if (i > 0) childrenOf[parent]?.push(i);
  const placed: Placed[] = [];
  const waiting = [{ index: 0, at: { x: 0, y: 0, ...size }, above: "" }];
  for (const { index, at, above } of waiting) {
    const tile = tiles[index];
    if (!tile) continue;
    const children = childrenOf[index] ?? [];
    // A variable is divided into its value and its slots, which need no title above them.
    const isVariable = tile.kind !== "object" && children.length > 0;
    const isFrame =
      !isVariable && children.length > 0 && Math.min(at.width, at.height) >= SMALLEST_FRAME_PX;
    const isOwnValue = index > 0 && tiles[tile.parent]?.item === tile.item;
    const path = isOwnValue ? above : [above, tile.label].filter(Boolean).join("/");
    const isBare = isVariable || (isFrame && index === 0);
    const label = (isOwnValue && tiles[tile.parent]?.label) || tile.label;
    if (!isBare) placed.push({ ...tile, label, at, path, isFrame });
    if (!isFrame && !isVariable) continue;
    const inner = isBare
      ? at
      : {
          x: at.x + PADDING_PX,
          y: at.y + TITLE_PX,
          width: at.width - 2 * PADDING_PX,
          height: at.height - TITLE_PX - PADDING_PX,
        };
    const parts = squarify(
      children.map((child) => tiles[child]?.bytes ?? 0),
      inner,
    );
    for (const [i, part] of parts.entries())
      waiting.push({ index: children[i] ?? 0, at: part, above: path });
  }
  return placed;
}

export function ByteMap({ unit, item }: { unit: Unit; item: number }) {
  const box = useRef<HTMLDivElement>(null);
  const size = useSize(box);
  const { value, problem } = useQuery(
    async () => ({ unit, tiles: await unit.ask("tree.tiles", { item }) }),
    [unit, item],
  );
  const placed = useMemo(
    () => (value && size.width > 0 ? place(value.tiles, size) : []),
    [value, size],
  );
  const whole = value?.tiles[0]?.bytes ?? 1;

  // The tree is the way through for the keyboard, so the tiles are no tab stops.
  function renderTile({ item, parent, label, kind, bytes, at, path, isFrame }: Placed, i: number) {
    const target = item ?? value?.tiles[parent]?.item ?? 0;
    const title = `${path}: ${formatBytes(bytes)}, ${((bytes / whole) * 100).toFixed(1)}%`;
    return (
      <button
        key={i}
        type="button"
        tabIndex={-1}
        class={`byte-tile ${isFrame ? "is-frame" : `is-${item === null ? "rest" : kind}`}`}
        title={title}
        style={{
          left: `${at.x}px`,
          top: `${at.y}px`,
          width: `${at.width}px`,
          height: `${at.height}px`,
        }}
        onClick={() => value?.unit.ask("tree.id", { item: target }).then(select, () => {})}
      >
        {at.width > Math.min(10 + 6 * label.length, 44) && at.height > TITLE_PX && (
          <>
            <b>{label}</b>
            {(at.width > 7 * label.length + 52 ||
              (!isFrame && at.width > 48 && at.height > 2 * TITLE_PX)) && (
              <span>{formatBytes(bytes)}</span>
            )}
          </>
        )}
      </button>
    );
  }

  return (
    <figure class="byte-map stack">
      <ProblemNote problem={problem} />
      <div ref={box}>{placed.map(renderTile)}</div>
      <figcaption class="muted">
        Where the bytes go. Click a part to open it.
        {placed.some(({ kind }) => kind === "slot") && (
          <span>
            <span class="swatch is-slot" /> Optimizer slot
          </span>
        )}
      </figcaption>
    </figure>
  );
}
