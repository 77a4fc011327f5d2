import type { ByteRange, Problem, UnitPlan } from "#api";
import createCore, { type Engine, type MainModule } from "#core";
import type { ArchiveFile, Ending, ListingStep, Source } from "./archive/source.ts";
import { Unpacker } from "./archive/unpacker.ts";
import type { Arguments, Backend, OpenFile, QueryName, Reply, UnitReport } from "./backend.ts";
import { formatCount } from "./format.ts";
import { HostedFile } from "./hosted-file.ts";
import {
  diedOf,
  INTERRUPTED,
  isTrap,
  makeProblem,
  ProblemError,
  problemOf,
  unreadable,
} from "./problem.ts";
import { fromWire, type NoReply, replyIn, toWire, type Wire } from "./wire.ts";

const UTF8 = new TextDecoder();
const PROGRESS_INTERVAL_MS = 100;
/** Progress is also told here and at each doubling, so that a first look can come early. */
const FIRST_PROGRESS_BYTES = 1 << 20;
const FILES_AHEAD = 32;
const OUT_OF_MEMORY =
  "does not fit in what is left of its worker's memory, which is 4 GB at most. Open fewer runs.";

/** What the unpacking of a file reports. Reading it again would not help. */
const FAULTS_OF_PACKING = ["damaged", "truncated", "too_large"];

type HostedUnit<Locator> = {
  files: Map<number, HostedFile<Locator>>;
  isStreamed: boolean;
  isStopped: boolean;
};

function problemOfReading(path: string, error: unknown, offset = 0): Problem {
  const problem = problemOf(error, path);
  if (problem.code === "worker_died" || problem.code === INTERRUPTED.code) throw error;
  return FAULTS_OF_PACKING.includes(problem.code) ? problem : unreadable(path, error, offset);
}

/**
 * Runs the WebAssembly module in this thread, and gives it the bytes that it asks for. After a call
 * has failed with `worker_died`, the engine is not entered again: see `supervised()`.
 */
export class Host<Locator> implements Backend<Locator> {
  readonly #engine: Engine;
  readonly #unpacker: Unpacker<Locator>;
  readonly #units = new Map<number, HostedUnit<Locator>>();
  readonly #files = new Map<number, HostedFile<Locator>>();
  #lastQuery: Promise<unknown> = Promise.resolve();
  #isDead = false;

  static async start<Locator>(
    compiled: WebAssembly.Module,
    openFile: (file: Locator) => Promise<OpenFile>,
  ): Promise<Host<Locator>> {
    const core = await createCore({
      instantiateWasm: (imports: WebAssembly.Imports, done: (made: WebAssembly.Instance) => void) =>
        done(new WebAssembly.Instance(compiled, imports)),
    });
    return new Host(core, openFile);
  }

  private constructor(core: MainModule, openFile: (file: Locator) => Promise<OpenFile>) {
    this.#engine = new core.Engine();
    this.#unpacker = new Unpacker(core, openFile);
  }

  ask<Name extends QueryName>(
    name: Name,
    unit: number,
    args: Arguments<Name>,
  ): Promise<Reply<Name>> {
    return this.#inTurn(name, unit, args, replyIn) as Promise<Reply<Name>>;
  }

  /**
   * Queries take turns, because the engine keeps the blocks of one query at a time. `take` is given
   * a reply whose attachment still lies in the engine.
   */
  #inTurn<T>(name: string, unit: number, args: unknown, take: (reply: Wire) => T): Promise<T> {
    const reply = this.#lastQuery.then(() => this.#answer(name, unit, toWire(args), take));
    this.#lastQuery = reply.catch(() => {});
    return reply;
  }

  async head(source: Source<Locator>, size: number): Promise<Uint8Array<ArrayBuffer>> {
    return this.#unpacker.inflateHead(await this.bytes(source, 0, size), size);
  }

  async bytes(
    source: Source<Locator>,
    offset: number,
    size: number,
  ): Promise<Uint8Array<ArrayBuffer>> {
    const file = await this.#unpacker.open(source);
    const wanted = Math.min(size, file.size - offset);
    return wanted > 0 ? file.read(offset, wanted) : new Uint8Array();
  }

  list(archive: ArchiveFile<Locator>, ending: Ending): Promise<ListingStep> {
    return this.#unpacker.list(archive, ending);
  }

  async open(plan: UnitPlan, sources: Source<Locator>[]): Promise<number> {
    const { unit, first_file } = await this.ask("unit.open", 0, plan);
    const hosted: HostedUnit<Locator> = {
      files: new Map(),
      isStreamed: plan.has_checksummed_records,
      isStopped: false,
    };
    this.#units.set(unit, hosted);
    this.#attach(hosted, plan, sources, first_file);
    return unit;
  }

  async extend(
    id: number,
    plan: UnitPlan,
    sources: Source<Locator>[],
    changed: number[],
  ): Promise<boolean> {
    const unit = this.#units.get(id);
    if (!unit) return false;
    const files = [...unit.files.values()];
    for (const position of changed) {
      const [file, source] = [files[position], sources[position]];
      if (file && source && !(await file.isContinuedBy(source))) return false;
    }
    this.#attach(unit, plan, sources, await this.ask("unit.extend", id, plan));
    return true;
  }

  #attach(
    unit: HostedUnit<Locator>,
    plan: UnitPlan,
    sources: Source<Locator>[],
    firstNewId: number,
  ): void {
    const old = [...unit.files.values()];
    for (const [i, source] of sources.entries()) {
      const known = old[i];
      if (known) {
        known.source = source;
        continue;
      }
      const id = firstNewId + i - old.length;
      const file = new HostedFile(
        id,
        plan.files[i] ?? "",
        source,
        this.#unpacker,
        plan.has_checksummed_tensors,
      );
      unit.files.set(id, file);
      this.#files.set(id, file);
    }
  }

  async read(
    id: number,
    query: QueryName,
    onProgress: (bytes: number) => void,
  ): Promise<UnitReport> {
    await this.#readFiles(id, onProgress);
    // A unit that is read by range finds out here whether it can be opened.
    const report = await this.preview(id, query);
    return { ...report, problems: await this.ask("unit.problems", id, {}) };
  }

  async #readFiles(id: number, onProgress: (bytes: number) => void): Promise<void> {
    const unit = this.#units.get(id);
    if (!unit) return;
    let bytes = 0;
    let dueBytes = FIRST_PROGRESS_BYTES;
    let reportedAt = Date.now();
    const advance = (more: number) => {
      bytes += more;
      if (bytes < dueBytes && Date.now() - reportedAt < PROGRESS_INTERVAL_MS) return;
      reportedAt = Date.now();
      dueBytes = Math.max(2 * bytes, FIRST_PROGRESS_BYTES);
      onProgress(bytes);
    };
    const files = [...unit.files.values()];
    for (const [position, file] of files.entries()) {
      if (unit.isStreamed && !unit.isStopped) files[position + FILES_AHEAD]?.fetchAhead();
      await this.#readFile(id, unit, position, file, advance);
    }
    unit.isStopped = false;
  }

  async preview(id: number, query: QueryName): Promise<UnitReport> {
    const summary = await this.#inTurn(query, id, {}, ({ json, attachment }) => ({
      json,
      attachment: attachment.slice(),
    }));
    const files = [...(this.#units.get(id)?.files.values() ?? [])];
    const extents = files.flatMap((file) => file.extent ?? []);
    return {
      summary,
      extents,
      problems: [],
    };
  }

  async stop(id: number): Promise<void> {
    const unit = this.#units.get(id);
    if (unit) unit.isStopped = true;
  }

  async close(id: number): Promise<void> {
    const unit = this.#units.get(id);
    if (!unit) return;
    unit.isStopped = true;
    this.#units.delete(id);
    await this.ask("unit.close", id, {}).catch((error) => {
      if (problemOf(error).code !== "out_of_memory") throw error;
      this.#isDead = true; // It is too full even to free something.
      throw new ProblemError(diedOf("out of memory"));
    });
    for (const file of unit.files.keys()) this.#files.delete(file);
  }

  async #readFile(
    id: number,
    unit: HostedUnit<Locator>,
    file: number,
    hosted: HostedFile<Locator>,
    advance: (bytes: number) => void,
  ) {
    const { path } = hosted;
    let offset = 0;
    let interruption: Problem | null = null;
    const begin = async (size: number) => {
      offset = await this.ask("unit.begin_file", id, { file, size });
      return offset;
    };
    try {
      for await (const { bytes, fileBytes } of hosted.newBlocks(begin)) {
        if (unit.isStopped) {
          const message = `reading was cancelled at byte ${formatCount(offset)}.`;
          interruption = makeProblem("cancelled", path, message, offset);
          break;
        }
        this.#feed(id, file, bytes, path);
        offset += bytes.length;
        advance(fileBytes);
      }
    } catch (error) {
      if (error instanceof ProblemError && error.problem.code === "out_of_memory") {
        await this.close(id);
        throw error;
      }
      interruption = problemOfReading(path, error, offset);
    }
    if (this.#units.has(id)) await this.ask("unit.end_file", id, { file, interruption });
  }

  #feed(unit: number, file: number, block: Uint8Array, path: string): void {
    for (let at = 0; at < block.length; ) {
      // Anew each time: the heap moves when it grows.
      const input = this.#enter((engine) => engine.input());
      const piece = block.subarray(at, at + input.length);
      input.set(piece);
      if (!this.#enter((engine) => engine.feed(unit, file, piece.length))) {
        throw new ProblemError(makeProblem("out_of_memory", path, OUT_OF_MEMORY));
      }
      at += piece.length;
    }
  }

  async #answer<T>(name: string, unit: number, args: Wire, take: (reply: Wire) => T): Promise<T> {
    const room = this.#enter((engine) => engine.attach(args.attachment.length));
    if (room.length < args.attachment.length) {
      throw new ProblemError(makeProblem("out_of_memory", "", OUT_OF_MEMORY));
    }
    room.set(args.attachment);
    for (;;) {
      const json = UTF8.decode(this.#enter((engine) => engine.ask(name, unit, args.json)));
      const wire = { json, attachment: this.#engine.attachment() };
      if (json.startsWith('{"reply"')) return take(wire);
      const answer = fromWire(wire) as NoReply;
      if ("problem" in answer) throw new ProblemError(answer.problem);
      await Promise.all(answer.needs.map((range) => this.#supply(range)));
    }
  }

  async #supply({ file, offset, size }: ByteRange): Promise<void> {
    try {
      const hosted = this.#files.get(file);
      if (!hosted) throw new Error("it was closed");
      const room = (filled: number) => {
        if (filled < size) throw new Error("it became shorter");
        const block = this.#enter((engine) => engine.supply(file, offset, size));
        if (block.length < size) throw new Error("there is no memory left for it");
        return block;
      };
      const opened = await hosted.open();
      if (opened.fill) return await opened.fill(offset, size, room);
      const bytes = await opened.read(offset, size);
      room(bytes.length).set(bytes);
    } catch (error) {
      const { message } = problemOfReading("", error);
      this.#enter((engine) => engine.refuse(file, message));
    }
  }

  #enter<T>(call: (engine: Engine) => T): T {
    if (this.#isDead) throw new ProblemError(INTERRUPTED);
    try {
      return call(this.#engine);
    } catch (error) {
      if (!isTrap(error)) throw error;
      this.#isDead = true;
      throw new ProblemError(problemOf(error));
    }
  }
}
