import type { Tensor } from "./tensor.ts";

/** The counts are null in the mode CURT_HEALTH. */
export interface Health {
  isFinite: boolean;
  size: number | null;
  nan: number | null;
  posInf: number | null;
  negInf: number | null;
}

/** Of an op that ran eagerly, or of a call of a whole function. */
export interface ExecutionDigest {
  index: number;
  wallTime: number;
  opType: string;
}

export interface Execution extends ExecutionDigest {
  /** Such as "FULL_HEALTH". */
  debugMode: string;
  /** Of the function that was called. */
  graphId: string | null;
  inputTensorIds: number[];
  outputTensorIds: number[];
  outputDeviceIds: number[];
  /** One for each output that was recorded. The members are those of a `Trace`. */
  outputs: { health: Health | null; debugValue: number[] | null }[];
}

/** Of one tensor that was computed within a graph. */
export interface TraceDigest {
  index: number;
  wallTime: number;
  opType: string;
  opName: string;
  outputSlot: number;
  graphId: string;
}

export interface Trace extends TraceDigest {
  debugMode: string;
  /** The graphs around the op, outermost first. */
  graphIds: string[];
  deviceName: string;
  tensorId: number | null;
  /** Null if the mode records nothing about the elements. */
  health: Health | null;
  /** The vector that TensorFlow stored. Null in the modes NO_TENSOR and FULL_TENSOR. */
  debugValue: number[] | null;
}

export interface DebuggedGraph {
  id: string;
  name: string;
  outerId: string | null;
  innerIds: string[];
}

export interface GraphOp {
  index: number;
  wallTime: number;
  graphId: string;
  opType: string;
  opName: string;
  deviceName: string;
  inputNames: string[];
  outputTensorIds: number[];
  consumers: { outputSlot: number; opName: string; inputSlot: number }[];
}

export interface SourceFile {
  hostName: string;
  path: string;
}

export interface StackFrame {
  hostName: string;
  /** Null if the dump lacks the frame or its file. */
  path: string | null;
  /** From 1. */
  line: number;
  functionName: string;
}

/** A promise that a method returns is awaited before the next call. */
export interface Monitor {
  onExecution?(execution: Execution): unknown;
  onTrace?(trace: Trace): unknown;
}

/**
 * What `enable_dump_debug_info()` wrote. `begin` and `end` count as those of `Array.slice()` do,
 * and a negative `index` counts from the back too.
 */
export interface Dump {
  readonly name: string;
  readonly tensorflowVersion: string;
  readonly runId: string;
  readonly startTime: number | null;
  readonly executionCount: number;
  readonly traceCount: number;

  /** Digests come from memory, and detail is read again from the files. */
  executionDigests(begin?: number, end?: number): Promise<ExecutionDigest[]>;
  executions(begin?: number, end?: number): Promise<Execution[]>;
  traceDigests(begin?: number, end?: number): Promise<TraceDigest[]>;
  traces(begin?: number, end?: number): Promise<Trace[]>;

  /** These two give null unless the mode was FULL_TENSOR. */
  executionTensors(index: number): Promise<Tensor[] | null>;
  traceTensor(index: number): Promise<Tensor | null>;

  graphs(): DebuggedGraph[];
  outermostGraphs(): DebuggedGraph[];
  graph(id: string): DebuggedGraph;
  /** In order of creation. */
  ops(filter?: { opType?: string | undefined; graphId?: string | undefined }): Promise<GraphOp[]>;
  /** Names by id. */
  devices(): Map<number, string>;

  /** Outermost call first. That of a trace is where its op was created. */
  executionStack(index: number): Promise<StackFrame[]>;
  traceStack(index: number): Promise<StackFrame[]>;
  opStack(index: number): Promise<StackFrame[]>;
  sourceFiles(): SourceFile[];
  sourceLines(path: string, hostName?: string): Promise<string[]>;

  /**
   * From the next `update()` on, the monitor is called once for each trace and each execution,
   * beginning with the first unless `onlyNew` is set. Returns a function that removes it.
   */
  addMonitor(monitor: Monitor, options?: { onlyNew?: boolean | undefined }): () => void;
  /** Reads what is new in this dump alone, and calls its monitors: traces first. */
  update(): Promise<void>;
}
