import { nextTask } from "../sources/turns.ts";
import type { View } from "../state/view.ts";
import { EmptyState, ProblemNote } from "../widgets/controls.tsx";
import { useQuery } from "../widgets/use-query.ts";
import { ConsentDialog } from "./consent.tsx";
import { Dialogs } from "./dialogs.tsx";
import { Intake } from "./intake.tsx";
import { TokenDialog } from "./token-dialog.tsx";
import { TopBar } from "./top-bar.tsx";
import { currentView } from "./views.ts";
import { Welcome } from "./welcome.tsx";
import "./app.css";

function ViewPanel({ view }: { view: View }) {
  // In a task of its own, since the shell has just taken one.
  const { value: Component, problem } = useQuery(() => nextTask().then(view.load), []);
  return (
    <div class="view" id="view" role="tabpanel" aria-label={view.name}>
      {Component ? (
        <Component />
      ) : (
        <EmptyState>
          <ProblemNote problem={problem} />
        </EmptyState>
      )}
    </div>
  );
}

export function App() {
  const view = currentView.value;
  return (
    <>
      <TopBar />
      <main class="stack">{view ? <ViewPanel key={view.name} view={view} /> : <Welcome />}</main>
      <Intake />
      <Dialogs />
      <ConsentDialog />
      <TokenDialog />
    </>
  );
}
