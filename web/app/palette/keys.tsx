import { Fragment } from "preact";
import { Dialog } from "../../widgets/dialog.tsx";
import { PALETTE_KEYS } from "../dialogs.tsx";
import "./palette.css";

/** Spaces part the keys of a row. */
const KEYS: Record<string, [keys: string, action: string][]> = {
  Everywhere: [
    [PALETTE_KEYS, "Go to a run, tag, op, tensor, view or action"],
    ["0", "The Overview"],
    ["1 … 9", "The tabs after it"],
    ["/", "The view's search box"],
    ["Esc", "Close, or leave full screen"],
    ["?", "This list"],
  ],
  "Lists, trees and tensors": [
    ["↑ ↓ Home End", "Move"],
    ["← →", "Fold and unfold, or move along a row"],
    ["Space", "Show or hide a run"],
    ["s", "Split a run's attempts or writers, or join them"],
  ],
  "A chart in focus": [
    ["← → Home End", "Read out a point"],
    ["PgUp PgDn", "Move by a tenth"],
    ["+ -", "Zoom in there, and out"],
    ["Shift+← Shift+→", "Move the zoom"],
  ],
  "Debugger, and views with steps": [
    ["n p", "Next and previous alert"],
    ["[ ]", "Previous and next step"],
  ],
  "The graph in focus": [
    ["← ↑ ↓ →", "Select, or with Shift pan"],
    ["Enter", "Unfold, fold or enter"],
    ["+ - f", "Zoom in, out and to fit"],
  ],
  "A profile's timeline in focus": [
    ["← → ↑ ↓", "The span before, after, around and inside"],
    ["Enter", "Zoom to it, or choose one"],
    ["+ - Esc", "Zoom in, out and to the whole"],
    ["Shift+← Shift+→", "Move the zoom"],
  ],
  "Memory, meshes and projections in focus": [
    ["← ↑ ↓ →", "Move in time, or turn"],
    ["+ -", "Zoom"],
    ["Enter", "Go to the peak of memory"],
  ],
};

export function KeysDialog({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keys" class="keys" closesOnBackdrop onClose={onClose}>
      <div class="key-groups">
        {Object.entries(KEYS).map(([title, rows]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {rows.map(([keys, action]) => (
                <Fragment key={keys}>
                  <dt>
                    {keys.split(" ").map((key) => (key === "…" ? key : <kbd key={key}>{key}</kbd>))}
                  </dt>
                  <dd>{action}</dd>
                </Fragment>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <footer>
        <button type="button" class="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}
