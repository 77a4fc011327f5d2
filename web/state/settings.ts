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

/** Whether to leave out the points that TensorBoard's rules for restarts drop. */
export const purge = launchedSetting("purge", purgeFlag, true);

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
