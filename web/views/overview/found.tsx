import { counted, formatBytes } from "../../engine/format.ts";
import { isTrace } from "../../engine/recordings.ts";
import { recordings, traces } from "../../state/profiles.ts";
import {
  checkpoints,
  dumps,
  models,
  projectors,
  wholeRuns,
  wholeTrainings,
} from "../../state/units.ts";
import { chosenView } from "../../state/view.ts";

const sumOf = <T,>(items: readonly T[], pick: (item: T) => number) =>
  items.reduce((sum, item) => sum + pick(item), 0);

/** How much of each kind is open. Each tile leads to its view. */
export function Found() {
  const tags = wholeRuns.value.flatMap(({ summary }) => summary.tags);
  const tagCount = new Set(tags.map(({ tag }) => tag)).size;
  const points = sumOf(tags, (tag) => tag.points);
  const records = sumOf(dumps.value, ({ summary }) => summary.traces + summary.executions);
  const alerts = sumOf(dumps.value, ({ summary }) => summary.alerts);
  const bytes = sumOf(checkpoints.value, ({ summary }) => summary.bytes);
  const tiles = [
    [
      wholeTrainings.value,
      "run",
      "Runs",
      `${counted(tagCount, "tag")}, ${counted(points, "value")}`,
    ],
    [dumps.value, "dump", "Debugger", `${counted(records, "record")}, ${counted(alerts, "alert")}`],
    [checkpoints.value, "checkpoint", "Checkpoints", `${formatBytes(bytes)} of tensors`],
    [
      traces.value,
      "profile",
      "Profile",
      counted(
        sumOf(traces.value, ({ summary }) => summary.spans),
        "span",
      ),
    ],
    [
      recordings.value.filter((one) => !isTrace(one)),
      "memory snapshot",
      "Memory",
      "Allocations on a GPU",
    ],
    [models.value, "model", "Graph", "Graphs and memory"],
    [projectors.value, "projector", "Projector", "Embeddings"],
  ] as const;
  return (
    <ul class="found" aria-label="What was found">
      {tiles.map(
        ([{ length }, noun, view, detail]) =>
          length > 0 && (
            <li key={noun}>
              <button
                type="button"
                title={`Go to ${view}`}
                onClick={() => {
                  chosenView.value = view;
                }}
              >
                <b>{counted(length, noun)}</b> <span class="muted">{detail}</span>
              </button>
            </li>
          ),
      )}
    </ul>
  );
}
