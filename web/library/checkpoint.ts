import type { CheckpointSummary, WholeTensor } from "#api";
import { diffCheckpoints } from "../engine/checkpoint-diff.ts";
import { scanCheckpoint } from "../engine/checkpoint-health.ts";
import { runJob } from "../engine/job.ts";
import { notFound } from "./errors.ts";
import type { HeldUnit } from "./held-unit.ts";
import type {
  Checkpoint,
  CheckpointExtras,
  CheckpointObject,
  Tensor,
  TensorChange,
  TensorFault,
  TensorInfo,
} from "./public/index.ts";
import { camel, stringsOf, tensorOf } from "./replies.ts";

const VARIABLE_ENDING = "/.ATTRIBUTES/VARIABLE_VALUE";

/** Puts the pieces of a numeric tensor straight into their place, so that it is held only once. */
async function gather(info: TensorInfo, pieceFrom: (first: number) => Promise<WholeTensor>) {
  const count = info.shape.reduce((product, extent) => product * extent, 1);
  const strings: Uint8Array[][] = [];
  let whole: WholeTensor | undefined;
  for (let first = 0; !whole || first < count; ) {
    const piece = await pieceFrom(first);
    const [length = 0] = piece.shape;
    const width = info.dtype === "string" ? 0 : piece.bytes.length / Math.max(length, 1);
    const floats = piece.floats && (whole?.floats ?? new Uint8Array(count * 4));
    whole ??= { ...piece, shape: [...info.shape], bytes: new Uint8Array(count * width), floats };
    if (width > 0) whole.bytes.set(piece.bytes, first * width);
    if (piece.floats) floats?.set(piece.floats, first * 4);
    strings.push(stringsOf(piece));
    first += length || count;
  }
  if (info.dtype !== "string") return tensorOf(whole);
  const data = strings.flat();
  return { dtype: info.dtype, shape: whole.shape, values: data, data };
}

export class OpenCheckpoint implements Checkpoint {
  readonly name: string;
  readonly #held: HeldUnit;
  #summary: CheckpointSummary | undefined;
  #listed: Map<string, TensorInfo> | undefined;

  constructor(held: HeldUnit) {
    this.name = held.name;
    this.#held = held;
    held.onRead = async (unit) => {
      this.#listed = undefined;
      this.#summary = await unit.ask("checkpoint.summary", {});
    };
  }

  get isLatest(): boolean {
    return this.#summary?.place.is_latest ?? false;
  }

  get step(): number | null {
    return this.#summary?.progress.step ?? null;
  }

  get epoch(): number | null {
    return this.#summary?.progress.epoch ?? null;
  }

  async tensors(): Promise<TensorInfo[]> {
    return camel([...(await this.#list()).values()]);
  }

  async read(name: string): Promise<Tensor> {
    const listed = await this.#list();
    const info =
      listed.get(name) ??
      listed.get(name + VARIABLE_ENDING) ??
      [...listed.values()].find(({ path }) => path === name) ??
      notFound("tensor", name, listed.keys());
    const { key } = info;
    await this.#held.use((unit) => runJob(unit, "checkpoint.check_tensor", { key }));
    return gather(info, (first) => this.#held.ask("library.elements", { key, first }));
  }

  async objects(): Promise<CheckpointObject[]> {
    return camel(await this.#held.ask("library.objects", {}));
  }

  async extras(): Promise<CheckpointExtras> {
    const { values, metadata, globals } = await this.#held.ask("checkpoint.extras", {});
    return {
      values: new Map(values.map(({ key, text, number }) => [key, number ?? text])),
      metadata: new Map(metadata.map(({ key, text }) => [key, text])),
      globals: globals.map(({ name }) => name),
    };
  }

  async verify(): Promise<TensorFault[]> {
    const { tensors, whyIncomplete } = await this.#held.use(scanCheckpoint);
    const faults = tensors.flatMap(({ key, path, status: fault }) =>
      fault === "healthy" || fault === "all_zero" || fault === "bookkeeping"
        ? []
        : [{ key, path, fault }],
    );
    return whyIncomplete === null
      ? faults
      : [{ key: "", path: "", fault: "unreadable" }, ...faults];
  }

  async diff(later: Checkpoint): Promise<TensorChange[]> {
    if (!(later instanceof OpenCheckpoint)) throw new TypeError("diff() takes a checkpoint.");
    const { tensors } = await this.#held.use((before) =>
      later.#held.use((after) => diffCheckpoints(before, after)),
    );
    return tensors.flatMap(
      ({ key, path, status, before, changed_elements, max_abs_diff, relative_change }) => {
        const figures = camel({ changed_elements, max_abs_diff, relative_change });
        return status === "same"
          ? []
          : [
              {
                key,
                path,
                previousKey: before?.key ?? null,
                previousPath: before?.path ?? null,
                status,
                ...figures,
              },
            ];
      },
    );
  }

  async #list(): Promise<Map<string, TensorInfo>> {
    if (this.#listed) return this.#listed;
    const listed = new Map<string, TensorInfo>();
    for (let from = 0; ; ) {
      const page = await this.#held.ask("checkpoint.tensors", { from });
      if (page.length === 0) break;
      for (const info of page) listed.set(info.key, info);
      from += page.length;
    }
    this.#listed = listed;
    return listed;
  }
}
