import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import "./popover.css";

const MARGIN_PX = 8;

type Props = {
  label: string;
  /** What the button shows. */
  face: ComponentChildren;
  /** Whether the face has words that name the button. `label` is then only a hint. */
  hasWords?: boolean;
  class?: string;
  /** Rendered only while open. */
  children: ComponentChildren;
};

/** A button that opens a panel below itself. Escape, or a click elsewhere, closes it. */
export function Popover({ label, face, hasWords, class: className = "button", children }: Props) {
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
    const isLow = box.bottom > innerHeight * 0.6;
    const edge = isLow
      ? { bottom: `${innerHeight - box.top + 4}px` }
      : { top: `${box.bottom + 4}px` };
    const room = isLow ? box.top : innerHeight - box.bottom;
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
