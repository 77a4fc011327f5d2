// An encoded image or clip out of a log.
import { Download } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import type { MediaFile } from "#api";
import { IconButton } from "./controls.tsx";
import { download } from "./download.ts";

/** An address for the file, which lasts while the component shows it. */
export function useMediaAddress({ content, type }: MediaFile): string {
  const address = useMemo(() => URL.createObjectURL(new Blob([content], { type })), [content]);
  // An element may still be reading the address that it has just been taken off.
  useEffect(() => () => void setTimeout(() => URL.revokeObjectURL(address), 1000), [address]);
  return address;
}

export function SaveMediaButton({ file, name }: { file: MediaFile; name: string }) {
  const save = () =>
    download(
      new Blob([file.content], { type: "application/octet-stream" }),
      `${name}.${file.extension}`,
    );
  return <IconButton icon={Download} label="Save the file" onClick={save} />;
}
