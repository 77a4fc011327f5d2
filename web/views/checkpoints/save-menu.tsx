import { Download, Scissors } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ArrayFormat, Cut } from "#api";
import { baseName } from "../../engine/format.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import { Segments } from "../../widgets/controls.tsx";
import { Popover } from "../../widgets/popover.tsx";
import { CutEditor } from "./save-cut.tsx";
import { SavePreview } from "./save-preview.tsx";
import { saving } from "./saving.ts";
import "./save-menu.css";

type Props = { checkpoint: OpenCheckpoint; selected: { path: string; keys: string[] } | null };

const WHOLE: Cut = { root: "", drop: [], drop_everywhere: [] };

function TensorsPanel({
  checkpoint,
  selected,
  cut,
  onCut,
}: Props & { cut: Cut; onCut: (cut: Cut) => void }) {
  const chosen = selected && selected.keys.length > 0 ? selected : null;
  const [wantsAll, setWantsAll] = useState(false);
  const [wanted, setFormat] = useState<ArrayFormat>("npy");
  const part = wantsAll ? null : chosen;
  const isSingle = part?.keys.length === 1;
  const format = wanted === "npy" && !isSingle ? "npz" : wanted;
  const formats: [ArrayFormat, string][] = [
    ["npy", ".npy"],
    ["npz", ".npz"],
    ["safetensors", "safetensors"],
  ];
  return (
    <div class="save-panel">
      <div class="save-row">
        {chosen && (
          <Segments
            label="Tensors to save"
            value={wantsAll}
            options={[
              [false, "Selected"],
              [true, "All"],
            ]}
            onChange={setWantsAll}
          />
        )}
        <Segments
          label="Format"
          value={format}
          options={formats.slice(isSingle ? 0 : 1)}
          onChange={setFormat}
        />
      </div>
      {!chosen && <p class="muted">Select a tensor or an object to save only that.</p>}
      {!part && (
        <details open={cut !== WHOLE}>
          <summary>Leave parts out</summary>
          <div class="save-panel">
            <CutEditor
              checkpoint={checkpoint}
              selectedPath={selected?.path ?? ""}
              cut={cut}
              onChange={onCut}
            />
          </div>
        </details>
      )}
      <SavePreview
        checkpoint={checkpoint}
        request={{ cut: part ? WHOLE : cut, keys: part?.keys ?? [], format }}
        suggestedName={[baseName(checkpoint.name), part?.path].filter(Boolean).join("-")}
      />
    </div>
  );
}

/** Two toolbar buttons: one writes a new checkpoint, the other files of NumPy or safetensors. */
export function SaveMenu({ checkpoint, selected }: Props) {
  // Held here, since the panel closes whenever the user picks something in the tree.
  const [cuts, setCuts] = useState<Record<number, Cut>>({});
  const cut = cuts[checkpoint.id] ?? WHOLE;
  const setCut = (next: Cut) => setCuts({ ...cuts, [checkpoint.id]: next });
  const status = saving.value;
  const faceOf = (isCheckpoint: boolean, text: string) => {
    const Icon = isCheckpoint ? Scissors : Download;
    const busy = status?.problem ? "Saving failed" : "Saving…";
    return (
      <>
        <Icon size={14} />
        {status?.isCheckpoint === isCheckpoint ? busy : text}
      </>
    );
  };
  const part =
    baseName(cut.root) || (cut.drop.length + cut.drop_everywhere.length ? "slim" : "copy");
  return (
    <>
      <Popover label="Save tensors" face={faceOf(false, "Save tensors")}>
        <TensorsPanel checkpoint={checkpoint} selected={selected} cut={cut} onCut={setCut} />
      </Popover>
      {checkpoint.summary.can_be_extracted && (
        <Popover label="Save as checkpoint" face={faceOf(true, "Save as checkpoint")}>
          <div class="save-panel">
            <CutEditor
              checkpoint={checkpoint}
              selectedPath={selected?.path ?? ""}
              cut={cut}
              onChange={setCut}
            />
            <SavePreview
              checkpoint={checkpoint}
              request={{ cut, keys: [], format: null }}
              suggestedName={`${baseName(checkpoint.name)}-${part}`}
              onDropEverywhere={(path) =>
                setCut({
                  ...cut,
                  drop: cut.drop.filter((other) => other !== path),
                  drop_everywhere: [...cut.drop_everywhere, path],
                })
              }
            />
          </div>
        </Popover>
      )}
    </>
  );
}
