import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import "./popover-button.css";

const PANEL_PX = 320;
const MARGIN_PX = 8;

type Props = {
  /** Names the button and its panel. */
  label: string;
  /** What the button shows. */
  face: ComponentChildren;
  /** Is mounted only while the panel is open. */
  children: ComponentChildren;
};

/** A toolbar button with a panel below it, which Escape or a click elsewhere closes. */
export function PopoverButton({ label, face, children }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const [isOpen, setOpen] = useState(false);

  function onBeforeToggle(event: ToggleEvent) {
    const anchor = button.current?.getBoundingClientRect();
    setOpen(event.newState === "open");
    if (!anchor || event.newState !== "open") return;
    const left = Math.max(Math.min(anchor.left, innerWidth - PANEL_PX - MARGIN_PX), MARGIN_PX);
    Object.assign((event.currentTarget as HTMLElement).style, {
      top: `${anchor.bottom + 4}px`,
      left: `${left}px`,
      width: `${PANEL_PX}px`,
      maxHeight: `${Math.max(innerHeight - anchor.bottom - 2 * MARGIN_PX, 120)}px`,
    });
  }

  return (
    <>
      <button ref={button} type="button" class="button" title={label} popovertarget={id}>
        {face}
      </button>
      <div
        id={id}
        class="popover-panel"
        popover="auto"
        role="dialog"
        aria-label={label}
        onBeforeToggle={onBeforeToggle}
      >
        {isOpen && children}
      </div>
    </>
  );
}
