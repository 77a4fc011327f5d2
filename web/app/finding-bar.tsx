import { useSignal } from "@preact/signals";
import { CircleAlert, TriangleAlert, X } from "lucide-preact";
import { formatCount } from "../engine/format.ts";
import { incidents, keyOfIncident, showInOverview } from "../state/findings.ts";
import { IconButton } from "../widgets/controls.tsx";
import { currentView } from "./views.ts";

/** The gravest finding, under every view but the Overview. Down there, it moves nothing as it comes. */
export function FindingBar() {
  const dismissed = useSignal("");
  // A job that was merely resumed is no news.
  const gravest = incidents.value.find(({ finding, repeats }) =>
    [finding, ...repeats].some(({ kind, clues }) => kind !== "restart" || clues.length > 0),
  );
  if (!gravest || currentView.value?.name === "Overview") return null;
  const key = keyOfIncident(gravest);
  if (dismissed.value === key) return null;
  const { training, finding } = gravest;
  const Icon = finding.is_error ? CircleAlert : TriangleAlert;
  const others = incidents.value.reduce((sum, { repeats }) => sum + 1 + repeats.length, -1);
  return (
    <aside
      class={`finding-bar ${finding.is_error ? "is-nan" : "is-inf"}`}
      aria-label="Gravest finding"
    >
      <Icon size={15} />
      <p class="clipped" title={`${training.name}: ${finding.lead.text}`}>
        <b>{training.name}</b>: {finding.lead.text}
      </p>
      <button type="button" class="link" onClick={() => showInOverview(key)}>
        See why{others > 0 && `, and ${formatCount(others)} more`}
      </button>
      <IconButton
        icon={X}
        label="Dismiss"
        onClick={() => {
          dismissed.value = key;
        }}
      />
    </aside>
  );
}
