// The user's settings, kept in localStorage as one JSON object: {version: 1, NAME: VALUE, ...}.
const KEY = "tensorloupe.settings";
const VERSION = 1;

export function readSettings(): Record<string, unknown> {
  try {
    return { ...JSON.parse(localStorage.getItem(KEY) ?? "{}") };
  } catch {
    return {}; // Storage may be switched off, or hold something else.
  }
}

/** Keeps every other setting, including those of a later version. */
export function writeSetting(name: string, value: unknown): void {
  try {
    localStorage.setItem(
      KEY,
      JSON.stringify({ version: VERSION, ...readSettings(), [name]: value }),
    );
  } catch {
    // The choice then lasts until the page is closed.
  }
}
