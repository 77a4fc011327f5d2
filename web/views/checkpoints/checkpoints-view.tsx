import { batch } from "@preact/signals";
import { ChevronLeft, ChevronRight } from "lucide-preact";
import {
  checkpointName,
  checkpointObject,
  checkpointPanel,
  checkpointsInOrder,
  chosenCheckpoint,
  showInCheckpoints,
} from "../../state/checkpoint-link.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import {
  EmptyState,
  IconButton,
  ProblemNote,
  Segments,
  Subject,
  Waiting,
} from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Compare } from "./compare.tsx";
import { Health } from "./health.tsx";
import { Layers } from "./layers.tsx";
import { ObjectDetails } from "./object-details.tsx";
import { ObjectTree } from "./object-tree.tsx";
import { SaveMenu } from "./save-menu.tsx";
import { type Selection, select, useSelection } from "./selection.ts";
import "./checkpoints.css";

const PANELS = [
  ["objects", "Objects"],
  ["health", "Health"],
  ["layers", "Layers"],
  ["compare", "Compare"],
] as const;

const showTensor = ({ name }: OpenCheckpoint, path: string) => showInCheckpoints(name, path);

type ChoiceProps = { chosen: OpenCheckpoint; selection: Selection | undefined };

function CheckpointChoice({ chosen, selection }: ChoiceProps) {
  const all = checkpointsInOrder.value;
  const titleOf = ({ name, summary }: OpenCheckpoint) => {
    if (summary.looks_like_data) return `${name} (data)`;
    return summary.place.is_latest && all.length > 1 ? `${name} (latest)` : name;
  };
  const choose = (name: string | undefined) =>
    batch(() => {
      // The address may hold a key, which in another checkpoint is that of another layer.
      if (selection?.found === checkpointObject.value) select(selection.details.row.id);
      checkpointName.value = name ?? chosen.name;
    });
  const [before, after] = [-1, 1].map((step) => all[all.indexOf(chosen) + step]?.name);
  return (
    <div class="checkpoint-choice">
      <Subject
        label="Checkpoint"
        value={chosen.name}
        options={all.map((one) => [one.name, titleOf(one)] as const)}
        onChange={choose}
      />
      {all.length > 1 && (
        <>
          <IconButton
            icon={ChevronLeft}
            label="Previous checkpoint"
            disabled={!before}
            onClick={() => choose(before)}
          />
          <IconButton
            icon={ChevronRight}
            label="Next checkpoint"
            disabled={!after}
            onClick={() => choose(after)}
          />
        </>
      )}
    </div>
  );
}

function Saving({ selection: { checkpoint, details } }: { selection: Selection }) {
  const { value: selected = null } = useQuery(async () => {
    const isLink = details.row.kind === "link";
    const item = (isLink ? details.relative?.item : undefined) ?? details.row.item;
    if (item === 0) return null;
    return { path: details.key_path, keys: await checkpoint.unit.ask("tree.keys", { item }) };
  }, [details]);
  return <SaveMenu checkpoint={checkpoint} selected={selected} />;
}

function OneCheckpoint({ checkpoint }: { checkpoint: OpenCheckpoint }) {
  const { value: selection, problem } = useSelection(checkpoint);
  const panel = checkpointPanel.value;

  function renderPanel() {
    if (panel === "health") return <Health checkpoint={checkpoint} onShowTensor={showTensor} />;
    if (panel === "layers") return <Layers checkpoint={checkpoint} onShowTensor={showTensor} />;
    if (panel === "compare") return <Compare checkpoint={checkpoint} onShowTensor={showTensor} />;
    if (!selection)
      return problem ? (
        <EmptyState>
          <ProblemNote problem={problem} />
        </EmptyState>
      ) : (
        <Waiting>Reading the objects</Waiting>
      );
    return (
      <div class="objects">
        <ObjectTree selection={selection} />
        <ObjectDetails selection={selection} />
      </div>
    );
  }

  return (
    <div class="checkpoints stack">
      <div class="toolbar">
        <CheckpointChoice chosen={checkpoint} selection={selection} />
        <Segments
          label="Panel"
          value={panel}
          options={PANELS}
          onChange={(next) => {
            checkpointPanel.value = next;
          }}
        />
        <span class="spacer" />
        {selection && <Saving selection={selection} />}
      </div>
      {renderPanel()}
    </div>
  );
}

export function CheckpointsView() {
  const checkpoint = chosenCheckpoint.value;
  return checkpoint ? <OneCheckpoint checkpoint={checkpoint} /> : null;
}
