// The examples that the page brings with it. The single file has room for PyTorch's alone.
import { exampleFolder } from "../sources/carried.ts";
import { IS_SINGLE_FILE } from "../sources/page-marks.ts";
import { addressed, amend } from "../state/address.ts";
import { addFolder } from "../state/loading.ts";

type Example = "pytorch" | "tensorflow";

/** The example that a link is about. */
const linked = addressed("example", "");

/** A link from when TensorFlow's was the only one lacks that name, and is told by what it selects. */
const isLinkToTensorFlow =
  linked.peek() === "tensorflow" ||
  (linked.peek() === "" &&
    /(logs|checkpoints)(\/|%2F)lr_0|[#&](record|pane|node|object|memory_(batch|budget))=/.test(
      location.hash,
    ));

export const FIRST_EXAMPLE: Example =
  isLinkToTensorFlow && !IS_SINGLE_FILE ? "tensorflow" : "pytorch";

export function openExample(example: Example): void {
  amend(linked, example);
  const folder = example === "pytorch" ? "example-pytorch" : "example";
  void addFolder((signal) => exampleFolder(folder, signal));
}
