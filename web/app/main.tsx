import "./theme.css";
import { effect } from "@preact/signals";
import { render } from "preact";
import { followFolders } from "../state/following.ts";
import { openLaunchedFolders } from "../state/launcher.ts";
import { pageState } from "../state/loading.ts";
import { theme } from "../state/settings.ts";
import { EmptyState } from "../widgets/controls.tsx";
import { openNamedData } from "./addresses.ts";
import { App } from "./app.tsx";
import { keepForOfflineUse } from "./offline.ts";
import { isBrowserTooOld, OLDEST_BROWSERS } from "./oldest-browsers.ts";
import { warmUp } from "./warm-up.ts";

effect(() => {
  document.documentElement.dataset.state = pageState.value;
});
effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

document.getElementById("not-started")?.remove();
if (isBrowserTooOld()) {
  const { chrome, firefox, safari } = OLDEST_BROWSERS;
  const needs = `Chrome or Edge ${chrome}, Firefox ${firefox}, Safari ${safari}, or a later one`;
  render(
    <EmptyState>{`This browser is too old. Tensorloupe needs ${needs}.`}</EmptyState>,
    document.body,
  );
} else {
  render(<App />, document.body);
  warmUp();
  followFolders();
  openLaunchedFolders();
  openNamedData();
  keepForOfflineUse();
}
