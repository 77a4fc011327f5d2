import { RotateCcw } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import type { MeshGeometry } from "#api";
import { counted, formatCount, formatNumber } from "../../engine/format.ts";
import { addressedChoice } from "../../state/address.ts";
import { colourOf } from "../../state/run-choice.ts";
import { setter } from "../../state/setter.ts";
import { type RunSeries, shownTags, type Tag } from "../../state/tag-groups.ts";
import { IconButton, Segments } from "../../widgets/controls.tsx";
import { Dashboard } from "../../widgets/dashboard.tsx";
import { FIRST_POSE, type PoseProps } from "../../widgets/pose.ts";
import { Pager } from "../../widgets/steps/pager.tsx";
import { hasSeveralRuns, PointTile, TileCard } from "../../widgets/steps/run-tiles.tsx";
import { addressedStep, StepControl } from "../../widgets/steps/step-control.tsx";
import { usePoint } from "../../widgets/steps/use-point.ts";
import { useOnScreen } from "../../widgets/use-size.ts";
import { MeshCanvas } from "./mesh-canvas.tsx";
import { holdsVertices, meshName } from "./parts.ts";
import "./meshes.css";

const DISPLAYS = [
  ["faces", "Faces"],
  ["points", "Points"],
] as const;

const tags = shownTags(holdsVertices);
const step = addressedStep("meshes_step");
const display = addressedChoice("meshes_display", ["faces", "points"]);

const countedVertices = (count: number) =>
  count === 1 ? "1 vertex" : `${formatCount(count)} vertices`;

function Caption({ mesh }: { mesh: MeshGeometry }) {
  const { vertices, faces, low, high, bad_vertices, bad_faces } = mesh;
  const box = low.map(
    (from, i) => `${"xyz"[i]} ${formatNumber(from, 3)} to ${formatNumber(high[i] ?? from, 3)}`,
  );
  const faults = [
    bad_vertices > 0 && `${countedVertices(bad_vertices)} with NaN or Inf`,
    bad_faces > 0 && `${counted(bad_faces, "face")} with no such vertex`,
    mesh.has_bad_colours && "colours that do not fit the vertices",
  ].filter(Boolean);
  return (
    <>
      <figcaption>
        <span>
          {[countedVertices(vertices), faces > 0 && counted(faces, "face")]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <span class="clipped" title={box.join("\n")}>
          {box.length > 0 && `· ${box.join(", ")}`}
        </span>
      </figcaption>
      {faults.length > 0 && <p class="problem-note">Left out: {faults.join(", ")}.</p>}
    </>
  );
}

function MeshTile({ source, ...posing }: { source: RunSeries } & PoseProps) {
  const { run } = source;
  const tile = useRef<HTMLElement>(null);
  const isOnScreen = useOnScreen(tile);
  const [member, setMember] = useState(0);
  const point = usePoint(
    source,
    step.value,
    isOnScreen,
    (of) => run.unit.ask("summary.mesh", { of, member }),
    [member],
  );
  const mesh = point.value;
  const pager = mesh && (
    <Pager what="sample" first={mesh.member} total={mesh.batch} onChange={setMember} />
  );
  return (
    <PointTile run={run} tileRef={tile} point={point} header={pager}>
      <figure>
        {!point.problem && (
          <div class="mesh-frame stack">
            {mesh && isOnScreen && (
              <MeshCanvas
                {...posing}
                mesh={mesh}
                colour={colourOf(run)}
                asPoints={display.value === "points"}
                label={meshName(source.tag)}
              />
            )}
          </div>
        )}
        {mesh && <Caption mesh={mesh} />}
      </figure>
    </PointTile>
  );
}

/** The runs of a card turn together, and keep their pose from step to step. */
function MeshCard({ tag }: { tag: Tag }) {
  const [pose, setPose] = useState(FIRST_POSE);
  const reset = pose !== FIRST_POSE && (
    <IconButton icon={RotateCcw} label="Reset the camera" onClick={() => setPose(FIRST_POSE)} />
  );
  const named = { ...tag, tag: meshName(tag.tag), display_name: meshName(tag.display_name) };
  return (
    <TileCard tag={named} controls={reset}>
      {(source) => <MeshTile source={source} pose={pose} onPose={setPose} />}
    </TileCard>
  );
}

export function MeshesView() {
  const controls = (
    <>
      <StepControl tags={tags.value} step={step} />
      <Segments
        label="Display"
        value={display.value}
        options={DISPLAYS}
        onChange={setter(display)}
      />
    </>
  );
  return (
    <Dashboard
      what="meshes"
      tags={tags.value}
      controls={controls}
      isWide={hasSeveralRuns(tags.value)}
    >
      {(tag) => <MeshCard tag={tag} />}
    </Dashboard>
  );
}
