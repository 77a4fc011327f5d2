// The ways in which files reach the page.
import { createRef, type TargetedEvent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { folderOfDrop } from "../sources/drop.ts";
import { folderOfFiles } from "../sources/folder.ts";
import { addFolder } from "../state/loading.ts";

import type { OpenFolder } from "../state/open-folder.ts";

const folderInput = createRef<HTMLInputElement>();
const filesInput = createRef<HTMLInputElement>();

/** The open folder that the next choice is a newer state of, if any. */
let replaced: OpenFolder | undefined;

/** Not by showDirectoryPicker(), whose handles would hide some runs: see sources/drop.ts. */
export function chooseFolder(again?: OpenFolder): void {
  replaced = again;
  folderInput.current?.click();
}

export function chooseFiles(): void {
  replaced = undefined;
  filesInput.current?.click();
}

function onChosen({ currentTarget: input }: TargetedEvent<HTMLInputElement>): void {
  const files = [...(input.files ?? [])];
  input.value = ""; // So that the same folder can be chosen again.
  void addFolder(() => folderOfFiles(files), replaced);
  replaced = undefined;
}

/** Takes a drop anywhere, and says whether files are being dragged over the page. */
function useDrops(): boolean {
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const listening = new AbortController();
    const on = (
      type: "dragenter" | "dragleave" | "dragover" | "drop",
      handle: (data: DataTransfer) => void,
    ) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event.dataTransfer);
      };
      addEventListener(type, listener, { signal: listening.signal });
    };
    on("dragenter", () => setDepth((old) => old + 1));
    on("dragleave", () => setDepth((old) => Math.max(old - 1, 0)));
    on("dragover", (data) => {
      data.dropEffect = "copy";
    });
    on("drop", (data) => {
      setDepth(0);
      void addFolder((signal) => folderOfDrop(data, signal));
    });
    return () => listening.abort();
  }, []);
  return depth > 0;
}

export function Intake() {
  const isDragging = useDrops();
  return (
    <>
      <input
        ref={folderInput}
        type="file"
        hidden
        onChange={onChosen}
        {...{ webkitdirectory: true }}
      />
      <input ref={filesInput} type="file" hidden multiple onChange={onChosen} />
      {isDragging && <div class="drop-veil">Drop to open. The files stay on this computer.</div>}
    </>
  );
}
