import type { DumpInfo, IndexRange, StackOwner } from "#api";
import { notFound } from "./errors.ts";
import type { HeldUnit } from "./held-unit.ts";
import { Monitors } from "./monitors.ts";
import type {
  DebuggedGraph,
  Dump,
  Execution,
  ExecutionDigest,
  GraphOp,
  Monitor,
  SourceFile,
  StackFrame,
  Tensor,
  Trace,
  TraceDigest,
} from "./public/index.ts";
import { allOf, camel, indexIn, rangeIn, tensorOf } from "./replies.ts";

const PAGE_OPS = 10_000;

const withoutDetail = <T extends { detail: unknown }>({ detail: _, ...digest }: T) => digest;

function withDetail<Digest, Detail>({ detail, ...digest }: Digest & { detail: Detail | null }) {
  return detail ? [{ ...digest, ...detail }] : [];
}

export class OpenDump implements Dump {
  readonly name: string;
  readonly #held: HeldUnit;
  readonly #monitors = new Monitors({
    counts: () => ({ traces: this.traceCount, executions: this.executionCount }),
    traces: (range) => this.#tracePage(range),
    executions: (range) => this.#executionPage(range),
  });
  /** Set before anyone is given this object. */
  #info!: DumpInfo;

  constructor(held: HeldUnit) {
    this.name = held.name;
    this.#held = held;
    held.onRead = async (unit) => {
      const old: DumpInfo | undefined = this.#info;
      this.#info = await unit.ask("library.dump", {});
      const isAnother = old?.run_id !== this.runId || old.start_time !== this.startTime;
      if (isAnother) this.#monitors.rewind();
    };
    held.onReloaded = () => this.#monitors.catchUp();
  }

  get tensorflowVersion(): string {
    return this.#info.tensorflow_version;
  }
  get runId(): string {
    return this.#info.run_id;
  }
  get startTime(): number | null {
    return this.#info.start_time;
  }
  get executionCount(): number {
    return this.#info.executions;
  }
  get traceCount(): number {
    return this.#info.traces;
  }

  executionDigests(begin?: number, end?: number): Promise<ExecutionDigest[]> {
    return allOf(rangeIn(this.executionCount, begin, end), async (range) =>
      camel(await this.#held.ask("library.executions", { range })).map(withoutDetail),
    );
  }

  executions(begin?: number, end?: number): Promise<Execution[]> {
    return allOf(rangeIn(this.executionCount, begin, end), (range) => this.#executionPage(range));
  }

  traceDigests(begin?: number, end?: number): Promise<TraceDigest[]> {
    return allOf(rangeIn(this.traceCount, begin, end), async (range) =>
      camel(await this.#held.ask("library.traces", { range })).map(withoutDetail),
    );
  }

  traces(begin?: number, end?: number): Promise<Trace[]> {
    return allOf(rangeIn(this.traceCount, begin, end), (range) => this.#tracePage(range));
  }

  async executionTensors(asked: number): Promise<Tensor[] | null> {
    const index = indexIn(this.executionCount, asked, "execution");
    const [execution] = await this.executions(index, index + 1);
    if (execution?.debugMode !== "FULL_TENSOR") return null;
    const values = execution.outputs.map((_, position) =>
      this.#held.ask("library.value", { list: "executions", index, position }),
    );
    return (await Promise.all(values)).flatMap((whole) => (whole ? [tensorOf(whole)] : []));
  }

  async traceTensor(asked: number): Promise<Tensor | null> {
    const index = indexIn(this.traceCount, asked, "trace");
    const whole = await this.#held.ask("library.value", { list: "traces", index });
    return whole && tensorOf(whole);
  }

  graphs(): DebuggedGraph[] {
    return camel(this.#info.graphs);
  }

  outermostGraphs(): DebuggedGraph[] {
    return this.graphs().filter(({ outerId }) => outerId === null);
  }

  graph(id: string): DebuggedGraph {
    const { graphs } = this.#info;
    const found = graphs.find((graph) => graph.id === id);
    return camel(
      found ??
        notFound(
          "graph",
          id,
          graphs.map((graph) => graph.id),
        ),
    );
  }

  async ops({ opType, graphId }: Parameters<Dump["ops"]>[0] = {}): Promise<GraphOp[]> {
    const pages: GraphOp[][] = [];
    for (let begin = 0; begin < this.#info.ops; begin += PAGE_OPS) {
      const search = {
        range: { begin, end: begin + PAGE_OPS },
        op_type: opType,
        graph_id: graphId,
      };
      pages.push(camel(await this.#held.ask("library.ops", search)));
    }
    return pages.flat();
  }

  devices(): Map<number, string> {
    return new Map(this.#info.devices.map(({ id, name }) => [id, name]));
  }

  executionStack(index: number): Promise<StackFrame[]> {
    return this.#stack("execution", this.executionCount, index);
  }
  traceStack(index: number): Promise<StackFrame[]> {
    return this.#stack("trace", this.traceCount, index);
  }
  opStack(index: number): Promise<StackFrame[]> {
    return this.#stack("op", this.#info.ops, index);
  }

  sourceFiles(): SourceFile[] {
    return camel(this.#info.files);
  }

  async sourceLines(path: string, hostName?: string): Promise<string[]> {
    const { files } = this.#info;
    const index = files.findIndex(
      (file) => file.path === path && (hostName ?? file.host_name) === file.host_name,
    );
    if (index < 0)
      notFound(
        "source file",
        path,
        files.map((file) => file.path),
      );
    return this.#held.ask("library.source", { index });
  }

  addMonitor(monitor: Monitor, { onlyNew = false }: Parameters<Dump["addMonitor"]>[1] = {}) {
    return this.#monitors.add(monitor, onlyNew);
  }

  update(): Promise<void> {
    return this.#held.session.reload(this.#held);
  }

  async #executionPage(range: IndexRange): Promise<Execution[]> {
    const page = await this.#held.ask("library.executions", { range, has_detail: true });
    return camel(page).flatMap((execution) => withDetail(execution));
  }

  async #tracePage(range: IndexRange): Promise<Trace[]> {
    const page = await this.#held.ask("library.traces", { range, has_detail: true });
    return camel(page).flatMap((trace) => withDetail(trace));
  }

  async #stack(owner: StackOwner, count: number, index: number): Promise<StackFrame[]> {
    return camel(
      await this.#held.ask("library.stack", { owner, index: indexIn(count, index, owner) }),
    );
  }
}
