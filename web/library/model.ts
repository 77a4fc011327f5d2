import type { StepSource } from "#api";
import {
  analyseMemory,
  type DevicePeak,
  describeEstimate,
  isUndecided,
  MAX_BATCH,
} from "../engine/memory.ts";
import type { HeldUnit } from "./held-unit.ts";
import type {
  DeviceMemory,
  EstimateOptions,
  Graph,
  MemoryEstimate,
  Model,
} from "./public/index.ts";
import { TensorloupeError } from "./public/index.ts";

export async function peaksOf(held: HeldUnit, source: StepSource): Promise<DeviceMemory[]> {
  const peaks: Record<string, DevicePeak> = JSON.parse(await held.ask("memory.peaks", source));
  return Object.entries(peaks).map(([device, { peak_bytes, live_tensors }]) => ({
    device,
    peakBytes: Number(peak_bytes),
    liveTensors: live_tensors.map(({ node, output_id, bytes }) => ({
      node,
      outputSlot: output_id,
      bytes: Number(bytes),
    })),
  }));
}

function checkWhole(name: string, value: number | undefined, most: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= 1 && value <= most)) return;
  const message = `${name} must be a whole number from 1 to ${most}, not ${value}.`;
  throw new TensorloupeError("bad_request", message);
}

export class OpenModel implements Model {
  readonly name: string;
  readonly #held: HeldUnit;

  constructor(held: HeldUnit) {
    this.name = held.name;
    this.#held = held;
  }

  graph(): Promise<Graph | null> {
    return this.#held.ask("library.graph", {});
  }

  async estimateMemory(options: EstimateOptions = {}): Promise<MemoryEstimate | null> {
    const { batchSize: batch, budgetBytes: budget } = options;
    checkWhole("batchSize", batch, MAX_BATCH);
    checkWhole("budgetBytes", budget, Number.MAX_SAFE_INTEGER);
    const [found] = await this.#held.use((unit) =>
      analyseMemory(unit, { static: true, batch, budget }),
    );
    if (!found?.step.estimate) return null;
    const { fit } = found;
    const largest = fit?.batch && fit.is_unbounded ? Number.POSITIVE_INFINITY : (fit?.batch ?? 0);
    const devices = (await peaksOf(this.#held, found.source)).map((peak) => {
      const { variable_bytes = 0, total_bytes = 0 } =
        found.step.devices.find(({ name }) => name === peak.device) ?? {};
      return { ...peak, variableBytes: variable_bytes, totalBytes: total_bytes };
    });
    return {
      devices,
      covers: found.step.estimate.kind,
      largestBatchSize: fit && !isUndecided(found.step, fit) ? largest : null,
      notes: describeEstimate(found.step.estimate),
    };
  }
}
