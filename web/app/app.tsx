import { Intake } from "./intake.tsx";
import { TopBar } from "./top-bar.tsx";
import { currentView } from "./views.ts";
import { Welcome } from "./welcome.tsx";
import "./app.css";

export function App() {
  const view = currentView.value;
  return (
    <>
      <TopBar />
      <main class="stack">
        {view ? (
          <div class="view" id="view" role="tabpanel" aria-label={view.name}>
            <view.Component />
          </div>
        ) : (
          <Welcome />
        )}
      </main>
      <Intake />
    </>
  );
}
