import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import "./popover.css";

const MARGIN_PX = 8;
/** The room that a panel needs in order to keep clear of something. */
const CLEAR_ROOM_PX = 230;

type Props = {
  label: string;
  /** What the button shows. */
  face: ComponentChildren;
  /** Whether the face has words that name the button. `label` is then only a hint. */
  hasWords?: boolean;
  class?: string;
  /** Selects an ancestor that the panel leaves in view, if there is room below or above it. */
  clears?: string;
  /** Rendered only while open. */
  children: ComponentChildren;
};

/** Closes the panel that an element lies in. */
export const closePopover = (inside: Element | null): void =>
  inside?.closest<HTMLElement>("[popover]")?.hidePopover();

/** A button that opens a panel below itself. Escape, or a click elsewhere, closes it. */
export function Popover(props: Props) {
  const { label, face, hasWords, class: className = "button", clears, children } = props;
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const [place, setPlace] = useState<Record<string, string> | null>(null);

  function onBeforeToggle({ newState }: ToggleEvent) {
    const box = button.current?.getBoundingClientRect();
    if (newState !== "open" || !box) return setPlace(null);
    const side =
      box.left < innerWidth / 2
        ? { left: `${box.left}px` }
        : { right: `${innerWidth - box.right}px` };
    const wide = clears ? button.current?.closest(clears)?.getBoundingClientRect() : undefined;
    const canClear = wide && Math.max(wide.top, innerHeight - wide.bottom) >= CLEAR_ROOM_PX;
    const { top, bottom } = canClear ? wide : box;
    const isLow = canClear ? innerHeight - bottom < CLEAR_ROOM_PX : bottom > innerHeight * 0.6;
    const edge = isLow ? { bottom: `${innerHeight - top + 4}px` } : { top: `${bottom + 4}px` };
    const room = isLow ? top : innerHeight - bottom;
    setPlace({ ...side, ...edge, maxHeight: `${room - MARGIN_PX}px` });
  }

  return (
    <>
      <button
        ref={button}
        type="button"
        class={className}
        title={label}
        aria-label={hasWords ? undefined : label}
        popovertarget={id}
      >
        {face}
      </button>
      <div
        id={id}
        class="popover"
        popover="auto"
        style={place ?? { visibility: "hidden" }}
        onBeforeToggle={onBeforeToggle}
      >
        {place && <div class="popover-body">{children}</div>}
      </div>
    </>
  );
}
