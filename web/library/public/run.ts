import type { Tensor } from "./tensor.ts";

export interface SummaryMetadata {
  plugin: string;
  displayName: string;
  description: string;
  /** The plugin's own serialised message. */
  content: Uint8Array;
}

/** Columns of one length. Times are seconds since 1970. */
export interface Scalars {
  steps: Float64Array;
  wallTimes: Float64Array;
  values: Float64Array;
}

export interface TensorEvent {
  step: number;
  wallTime: number;
  tensor: Tensor;
}

export interface Graph {
  /** Those at the top level. The bodies of functions are in `bytes`. */
  nodes: { name: string; op: string; device: string; inputs: string[] }[];
  /** A serialised GraphDef. */
  bytes: Uint8Array;
}

export interface RunMetadata {
  step: number;
  wallTime: number;
  timings: { device: string; node: string; startMicros: number; durationMicros: number }[];
  /** A serialised RunMetadata. */
  bytes: Uint8Array;
}

export interface DeviceMemory {
  device: string;
  peakBytes: number;
  /** Alive when the peak is first reached. */
  liveTensors: { node: string; outputSlot: number; bytes: number }[];
}

export interface EstimateOptions {
  /** Stands for the unknown first dimension of the inputs. 1 by default. */
  batchSize?: number | undefined;
  /** Of each device. Asks for `largestBatchSize`. */
  budgetBytes?: number | undefined;
}

export interface DeviceEstimate extends DeviceMemory {
  /** Held all the time by variables and optimizer slots, which `peakBytes` counts only when read. */
  variableBytes: number;
  /** The most that they and the step's other tensors hold together. A budget is set against this. */
  totalBytes: number;
}

export interface MemoryEstimate {
  devices: DeviceEstimate[];
  /** What the graph computes. Only a training step says what training needs. */
  covers: "forward_pass" | "gradients" | "training_step";
  /**
   * Within `budgetBytes`: 0 if none fits, and Infinity if any does. Null without a budget, or if
   * the answer depends on sizes that the graph lacks, as PyTorch's lack those of their weights.
   */
  largestBatchSize: number | null;
  /** What was unknown or assumed, as sentences. */
  notes: string[];
}

/** A GraphDef file or a SavedModel. */
export interface Model {
  readonly name: string;
  /** For a run, its last graph, else that of its last meta graph, else null. */
  graph(): Promise<Graph | null>;
  /** The peak of a step that is simulated from the graph. Null if there is no graph. */
  estimateMemory(options?: EstimateOptions): Promise<MemoryEstimate | null>;
}

/** The event files of one folder. `begin` and `end` count as those of `Array.slice()` do. */
export interface Run extends Model {
  /** The wall time of its first event. */
  readonly startTime: number | null;
  readonly sourceWriter: string | null;

  /** In order of first appearance: all, or those of one plugin. */
  tags(plugin?: string): string[];
  summaryMetadata(tag: string): SummaryMetadata;
  activePlugins(): string[];
  /** The `content` of each of the plugin's tags. */
  pluginContent(plugin: string): Map<string, Uint8Array>;

  /** How many events the tag has. None is ever sampled away. */
  count(tag: string): Promise<number>;
  scalars(tag: string, begin?: number, end?: number): Promise<Scalars>;
  /** For a tag of any plugin. Summaries in an older form come as their tensors would today. */
  tensors(tag: string, begin?: number, end?: number): Promise<TensorEvent[]>;

  /** The last one, as a serialised MetaGraphDef. */
  metaGraph(): Promise<Uint8Array | null>;
  runMetadataTags(): string[];
  /** The last of that tag. */
  runMetadata(tag: string): Promise<RunMetadata>;
  /** The peak of each device in `runMetadata(tag)`. */
  tracedMemory(tag: string): Promise<DeviceMemory[]>;

  /** The files at any depth under `plugins/PLUGIN/`. */
  pluginAssets(plugin: string): string[];
  readPluginAsset(plugin: string, name: string): Promise<Uint8Array>;

  /** Reads what is new in this run, and in the others of its training. */
  reload(): Promise<void>;
}
