import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import "./dialog.css";

type Props = {
  title: string;
  class?: string;
  /** For one that holds nothing to lose. */
  closesOnBackdrop?: boolean;
  onClose: () => void;
  children: ComponentChildren;
};

/** Modal for as long as it is rendered. Escape calls `onClose`. */
export function Dialog({
  title,
  class: className = "",
  closesOnBackdrop,
  onClose,
  children,
}: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement;
    const element = dialog.current;
    element?.showModal();
    return () => {
      element?.close();
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);

  function isOutside({ target, clientX: x, clientY: y }: MouseEvent): boolean {
    const box = target === dialog.current ? dialog.current?.getBoundingClientRect() : undefined;
    return !!box && (x < box.left || x > box.right || y < box.top || y > box.bottom);
  }

  return (
    <dialog
      ref={dialog}
      class={`dialog ${className}`}
      aria-label={title}
      onClick={(event) => closesOnBackdrop && isOutside(event) && onClose()}
      onCancel={onClose}
      onKeyDown={(event) => event.stopPropagation()} // The view's hotkeys stay quiet.
    >
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}
