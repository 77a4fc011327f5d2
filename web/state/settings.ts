// What the user prefers in every view.
import { computed, effect, signal } from "@preact/signals";
import { savedSetting } from "../sources/page-marks.ts";
import { addressed } from "./address.ts";
import { launch, launchedSetting } from "./launch.ts";
import { readSettings, writeSetting } from "./storage.ts";

export type Theme = "light" | "dark";

/** A saved page stands in for the launcher that it was saved from. */
const savedPurge = savedSetting("purge");
const purgeFlag = savedPurge === null ? launch?.purge : savedPurge !== "false";

/** Unless this is off, the points that a restart has superseded count for nothing. */
export const purge = launchedSetting("purge", purgeFlag, true);

/** For the views other than Scalars, which have no faint way to draw them. */
export const showsSupersededMedia = addressed("superseded_media", false);
export const purgesMedia = computed(() => purge.value && !showsSupersededMedia.value);

const windowTitle = addressed("window_title", launch?.window_title ?? "");
const ownTitle = document.title;
effect(() => {
  document.title = windowTitle.value || ownTitle;
});

const storedTheme = readSettings().theme;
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
  writeSetting("theme", chosenTheme.value);
}
