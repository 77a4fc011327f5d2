import { nextTask } from "../sources/turns.ts";
import { waitingFor } from "../sources/waits.ts";
import type { View } from "../state/view.ts";
import { EmptyState } from "../widgets/controls.tsx";
import { ConsentDialog } from "./consent.tsx";
import { Dialogs } from "./dialogs.tsx";
import { Intake } from "./intake.tsx";
import { TokenDialog } from "./token-dialog.tsx";
import { TopBar } from "./top-bar.tsx";
import { usePart } from "./use-part.tsx";
import { currentView } from "./views.ts";
import { Welcome } from "./welcome.tsx";
import "./app.css";

function ViewPanel({ view }: { view: View }) {
  // In a task of its own, since the shell has just taken one.
  const { value: Component, failure } = usePart(() => nextTask().then(view.load));
  return (
    <div class="view" id="view" role="tabpanel" aria-label={view.name}>
      {Component ? <Component /> : <EmptyState>{failure}</EmptyState>}
    </div>
  );
}

/** Its code is not needed for the first screen. */
function LateFindingBar() {
  const { value: Bar } = usePart(async () => (await import("./finding-bar.tsx")).FindingBar);
  return Bar ? <Bar /> : null;
}

function WaitNote() {
  if (!waitingFor.value) return null;
  return (
    <p class="wait-note" role="status">
      {waitingFor.value}
    </p>
  );
}

export function App() {
  const view = currentView.value;
  return (
    <>
      <TopBar />
      <main class="stack">{view ? <ViewPanel key={view.name} view={view} /> : <Welcome />}</main>
      {view && <LateFindingBar />}
      <WaitNote />
      <Intake />
      <Dialogs />
      <ConsentDialog />
      <TokenDialog />
    </>
  );
}
