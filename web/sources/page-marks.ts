/** What the build, `publish` or the launcher wrote in `<meta name="tensorloupe-NAME">`. */
export function pageMark(name: string): string | undefined {
  return document.querySelector<HTMLMetaElement>(`meta[name="tensorloupe-${name}"]`)?.content;
}

export const IS_SINGLE_FILE = import.meta.env.MODE === "single";

export const SAVED_LIST_ID = "tensorloupe-saved";

/** The list of files in a page that "Save as HTML" wrote. */
export const savedListText = (): string | undefined =>
  document.getElementById(SAVED_LIST_ID)?.textContent ?? undefined;

/** A setting of a saved page that decides its numbers, and so outlasts any other fragment. */
export const savedSetting = (name: string): string | null =>
  new URLSearchParams(savedView()).get(name);

/** The fragment that a saved page opens on. */
export function savedView(): string {
  try {
    return String(JSON.parse(savedListText() ?? "{}").view ?? "");
  } catch {
    return ""; // Opening its files says what is wrong.
  }
}
