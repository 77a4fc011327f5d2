// What the user prefers, kept in localStorage as {version: 1, theme}.
import { computed, signal } from "@preact/signals";

export type Theme = "light" | "dark";

const KEY = "tensorloupe.settings";
const VERSION = 1;

function readStored(): Record<string, unknown> {
  try {
    return { ...JSON.parse(localStorage.getItem(KEY) ?? "{}") };
  } catch {
    return {}; // Storage may be switched off, or hold something else.
  }
}

const storedTheme = readStored().theme;
const chosenTheme = signal<Theme | null>(
  storedTheme === "light" || storedTheme === "dark" ? storedTheme : null,
);

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = signal<Theme>(prefersDark.matches ? "dark" : "light");
prefersDark.addEventListener("change", ({ matches }) => {
  systemTheme.value = matches ? "dark" : "light";
});

export const theme = computed(() => chosenTheme.value ?? systemTheme.value);

/** Switching to the system's own theme goes back to following the system. */
export function toggleTheme(): void {
  const other = theme.value === "dark" ? "light" : "dark";
  chosenTheme.value = other === systemTheme.value ? null : other;
  try {
    // What a later version stored is kept.
    localStorage.setItem(
      KEY,
      JSON.stringify({ version: VERSION, ...readStored(), theme: chosenTheme.value }),
    );
  } catch {
    // The choice then lasts until the page is closed.
  }
}
