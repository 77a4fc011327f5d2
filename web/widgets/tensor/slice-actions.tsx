// Searching and saving a slice. Either may take a while, so both show progress and can be cancelled.
import { Download } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { FilePiece, Problem, SliceLayout, TensorFormat, ValueCounts } from "#api";
import { problemOf } from "../../engine/problem.ts";
import type { Unit } from "../../engine/unit.ts";
import { download } from "../download.ts";
import type { SliceRequest } from "./address.ts";
import type { GridCell } from "./axes.ts";
import { Working } from "./working.tsx";

const WIDENED = /^(bfloat16|float8)/;

type Props = {
  unit: Unit;
  address: SliceRequest;
  layout: SliceLayout;
  name: string;
  /** False while the box holds an error or a newer slice, so that `address` is not what it says. */
  isAsTyped: boolean;
  counts: ValueCounts | undefined;
  chosen: GridCell | null;
  onFound: (cell: GridCell) => void;
  onProblem: (problem: Problem | undefined) => void;
};

/** Takes how many elements are done, and returns whether to go on. */
type Report = (elements: number) => boolean;

export function SliceActions(props: Props) {
  const { unit, address, layout, name, isAsTyped, counts, chosen, onFound, onProblem } = props;
  const size = layout.rows * layout.columns;
  const [progress, setProgress] = useState<{ label: string; share: number } | null>(null);
  const current = useRef<unknown>(null);
  function cancel() {
    current.current = null;
    setProgress(null);
  }
  useEffect(() => cancel, [address]);

  async function start(label: string, work: (report: Report) => Promise<void>) {
    current.current = work;
    onProblem(undefined);
    await work((elements) => {
      const goesOn = current.current === work;
      if (goesOn) setProgress({ label, share: elements / size });
      return goesOn;
    }).catch((error) => onProblem(problemOf(error)));
    if (current.current === work) cancel();
  }

  const findNext = (nan: boolean) =>
    start("Searching", async (report) => {
      const from = chosen ? chosen.row * layout.columns + chosen.column + 1 : 0;
      for (let searched = 0; searched < size; ) {
        if (searched > 0 && !report(searched)) return;
        const step = await unit.ask("tensor.find", { of: address, from, searched, nan });
        if (step.found !== null) {
          const row = Math.floor(step.found / layout.columns);
          return onFound({ row, column: step.found % layout.columns });
        }
        searched = step.searched;
      }
      throw new Error(`This slice holds no ${nan ? "NaN" : "infinity"}.`);
    });

  // The pieces become blobs as they come, so the page never holds them all.
  const save = (format: TensorFormat) =>
    start("Saving", async (report) => {
      const blobs: Blob[] = [];
      for (let from: number | null = 0; from !== null; ) {
        if (from > 0 && !report(from)) return;
        const piece: FilePiece = await unit.ask("tensor.save", { of: address, format, from });
        blobs.push(new Blob([piece.bytes]));
        from = piece.next;
      }
      download(new Blob(blobs), `${name}.${format}`);
    });

  const note = WIDENED.test(layout.dtype) ? `, as float32 since NumPy has no ${layout.dtype}` : "";
  return (
    <div class="tensor-bar tensor-actions">
      {!!counts?.nan && (
        <button type="button" class="button" onClick={() => findNext(true)}>
          Next NaN
        </button>
      )}
      {!!(counts?.pos_inf || counts?.neg_inf) && (
        <button type="button" class="button" onClick={() => findNext(false)}>
          Next Inf
        </button>
      )}
      {progress && (
        <>
          <Working {...progress} />
          <button type="button" class="link" onClick={cancel}>
            Cancel
          </button>
        </>
      )}
      <span class="spacer" />
      {(["npy", "csv"] as const).map((format) => (
        <button
          key={format}
          type="button"
          class="button"
          disabled={!isAsTyped || progress?.label === "Saving"}
          title={
            isAsTyped
              ? `Save this slice${format === "npy" ? note : ""}`
              : "Correct the slice to save it"
          }
          onClick={() => save(format)}
        >
          <Download size={13} /> {format === "npy" ? ".npy" : "CSV"}
        </button>
      ))}
    </div>
  );
}
