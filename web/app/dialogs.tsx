// The dialogs whose code is fetched when they are first opened.
import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Dialog } from "../widgets/dialog.tsx";
import { useHotkeys } from "../widgets/use-hotkeys.ts";
import "./dialog.css";
import { usePart } from "./use-part.tsx";

const DIALOGS = {
  "Save as HTML": async () => (await import("./save-dialog.tsx")).SaveDialog,
  "Go to anything": async () => (await import("./palette/palette.tsx")).Palette,
  Keys: async () => (await import("./palette/keys.tsx")).KeysDialog,
};

type Title = keyof typeof DIALOGS;

export const PALETTE_KEYS = /Mac|iP/.test(navigator.platform) ? "⌘K" : "Ctrl+K";

const shown = signal<Title | null>(null);

export function showDialog(title: Title | null): void {
  shown.value = title;
}

function LazyDialog({ title }: { title: Title }) {
  const { value: Component, failure } = usePart<Awaited<ReturnType<(typeof DIALOGS)[Title]>>>(
    DIALOGS[title],
  );
  const close = () => showDialog(null);
  if (Component) return <Component onClose={close} />;
  return failure ? (
    <Dialog title={title} onClose={close}>
      {failure}
    </Dialog>
  ) : null;
}

export function Dialogs() {
  useHotkeys({ "?": () => showDialog("Keys") });
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
      if (key?.toLowerCase() !== "k" || !(ctrlKey || metaKey) || altKey || shiftKey) return;
      event.preventDefault();
      if (shown.value === "Go to anything") showDialog(null);
      else if (!document.querySelector("dialog[open]")) showDialog("Go to anything");
    }
    addEventListener("keydown", onKeyDown, true);
    return () => removeEventListener("keydown", onKeyDown, true);
  }, []);
  return shown.value && <LazyDialog key={shown.value} title={shown.value} />;
}
