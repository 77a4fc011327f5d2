// What the palette offers before anything is typed.
import { pageMark } from "../../sources/page-marks.ts";
import { allSeries, startScans } from "../../state/checkpoint-scans.ts";
import { runFilter, tagFilter } from "../../state/filters.ts";
import { problems } from "../../state/loading.ts";
import { showListedRuns } from "../../state/run-choice.ts";
import { showsHeatMap, zooms } from "../../state/scalars-link.ts";
import { theme, toggleTheme } from "../../state/settings.ts";
import { runs } from "../../state/units.ts";
import { chosenView } from "../../state/view.ts";
import { method } from "../../views/projector/settings.ts";
import { clipsOutliers, isLog } from "../../views/scalars/settings.ts";
import { showDialog } from "../dialogs.tsx";
import { FIRST_EXAMPLE, openExample } from "../examples.ts";
import { chooseFiles, chooseFolder } from "../intake.tsx";
import { availableViews, currentView } from "../views.ts";
import type { Entry } from "./entry.ts";

export function viewEntries(): Entry[] {
  return availableViews.value.map(({ name }) => ({
    kind: "View",
    title: name,
    go() {
      chosenView.value = name;
    },
  }));
}

const flip = (state: { value: boolean }) => () => {
  state.value = !state.value;
};

function showEverything(): void {
  runFilter.value = "";
  tagFilter.value = "";
  showListedRuns(true);
}

function zoomOut(): void {
  zooms.value = [];
}

function scanAll(): void {
  void startScans(allSeries.value.flat());
  chosenView.value = "Overview";
}

const projectBy = (chosen: typeof method.value) => () => {
  method.value = chosen;
  chosenView.value = "Projector";
};

const showNotices = () => document.getElementById("notices")?.showPopover();

export function actionEntries(): Entry[] {
  const hasData = availableViews.value.length > 0;
  const isOnScalars = currentView.value?.name === "Scalars";
  const hasProjector = availableViews.value.some(({ name }) => name === "Projector");
  const actions: [isOffered: boolean, title: string, go: () => void][] = [
    [isOnScalars, isLog.value ? "Use a linear y axis" : "Use a log y axis", flip(isLog)],
    [isOnScalars, clipsOutliers.value ? "Show outliers" : "Clip outliers", flip(clipsOutliers)],
    [
      isOnScalars,
      showsHeatMap.value ? "Draw tags as charts" : "Draw tags as a heat map",
      flip(showsHeatMap),
    ],
    [isOnScalars && zooms.value.length > 0, "Zoom out", zoomOut],
    [runs.value.length > 0, "Show all runs and tags", showEverything],
    [allSeries.value.length > 0, "Scan all checkpoints", scanAll],
    [hasProjector, "Lay out the embedding by UMAP", projectBy("umap")],
    [hasProjector, "Lay out the embedding by t-SNE", projectBy("tsne")],
    [hasData && problems.value.length > 0, "Open the notices", showNotices],
    [true, "Add a folder", () => chooseFolder()],
    [true, "Add files", chooseFiles],
    [
      !hasData && pageMark("published") === undefined,
      "Try an example",
      () => openExample(FIRST_EXAMPLE),
    ],
    [hasData, "Save as HTML", () => showDialog("Save as HTML")],
    [true, `Switch to the ${theme.value === "dark" ? "light" : "dark"} theme`, toggleTheme],
    [true, "List the keys", () => showDialog("Keys")],
  ];
  return actions.flatMap(([isOffered, title, go]) =>
    isOffered ? [{ kind: "Action", title, go }] : [],
  );
}
