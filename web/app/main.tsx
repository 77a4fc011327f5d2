import "./theme.css";
import { effect } from "@preact/signals";
import { render } from "preact";
import { followFolders } from "../state/following.ts";
import { openLaunchedFolders } from "../state/launcher.ts";
import { pageState } from "../state/loading.ts";
import { theme } from "../state/settings.ts";
import { openNamedData } from "./addresses.ts";
import { App } from "./app.tsx";
import { keepForOfflineUse } from "./offline.ts";
import { warmUp } from "./warm-up.ts";

effect(() => {
  document.documentElement.dataset.state = pageState.value;
});
effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

document.getElementById("not-started")?.remove();
render(<App />, document.body);
warmUp();
followFolders();
openLaunchedFolders();
openNamedData();
keepForOfflineUse();
