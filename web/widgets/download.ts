export const plainFileName = (name: string): string => name.replace(/[^\p{L}\p{N}_.-]+/gu, "_");

/** Offers a file to the user. `name` may come from a log, so it is reduced to plain characters. */
export function download(content: Blob, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = plainFileName(name);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
