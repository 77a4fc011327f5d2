import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import "./dialog.css";

type Props = { title: string; onClose: () => void; children: ComponentChildren };

/** Modal for as long as it is rendered. Escape calls `onClose`. */
export function Dialog({ title, onClose, children }: Props) {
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
  return (
    <dialog
      ref={dialog}
      class="dialog"
      aria-label={title}
      onCancel={onClose}
      onKeyDown={(event) => event.stopPropagation()} // The view's hotkeys stay quiet.
    >
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}
