import type { ByteRange, Problem, UnitPlan } from "#api";
import createCore, { type Engine } from "#core";
import type { Arguments, Backend, OpenFile, QueryName, Reply } from "./backend.ts";
import { formatCount } from "./format.ts";
import { makeProblem, ProblemError, unreadable } from "./problem.ts";
import { type Answer, fromWire, toWire, type Wire } from "./wire.ts";
import { Witness } from "./witness.ts";

const HEAD_BYTES = 4096;
const PROGRESS_INTERVAL_MS = 100;
const OUT_OF_MEMORY = "needs more than the 4 GB that WebAssembly can address. Open fewer runs.";

type HostedFile = { id: number; path: string; witness: Witness };
type HostedUnit = { files: HostedFile[]; isStopped: boolean };

/** Runs the WebAssembly module in this thread, and gives it the bytes that it asks for. */
export class Host<Locator> implements Backend<Locator> {
  readonly #engine: Engine;
  readonly #openFile: (file: Locator) => Promise<OpenFile>;
  readonly #units = new Map<number, HostedUnit>();
  readonly #files = new Map<number, Locator>();
  #lastQuery: Promise<unknown> = Promise.resolve();

  static async start<Locator>(
    compiled: WebAssembly.Module,
    openFile: (file: Locator) => Promise<OpenFile>,
  ): Promise<Host<Locator>> {
    const core = await createCore({
      instantiateWasm(imports: WebAssembly.Imports, done: (made: WebAssembly.Instance) => void) {
        done(new WebAssembly.Instance(compiled, imports));
      },
    });
    return new Host(new core.Engine(), openFile);
  }

  private constructor(engine: Engine, openFile: (file: Locator) => Promise<OpenFile>) {
    this.#engine = engine;
    this.#openFile = openFile;
  }

  /** Queries take turns, because the engine keeps the blocks of one query at a time. */
  ask<Name extends QueryName>(
    name: Name,
    unit: number,
    args: Arguments<Name>,
  ): Promise<Reply<Name>> {
    const reply = this.#lastQuery.then(() => this.#answer(name, unit, toWire(args)));
    this.#lastQuery = reply.catch(() => {});
    return reply as Promise<Reply<Name>>;
  }

  async head(file: Locator): Promise<Uint8Array<ArrayBuffer>> {
    return (await this.#openFile(file)).read(0, HEAD_BYTES);
  }

  async open(plan: UnitPlan, files: Locator[]): Promise<number> {
    const { unit, first_file } = await this.ask("unit.open", 0, plan);
    const hosted: HostedUnit = { files: [], isStopped: false };
    this.#units.set(unit, hosted);
    this.#attach(hosted, plan, files, first_file);
    return unit;
  }

  async extend(id: number, plan: UnitPlan, files: Locator[], changed: number[]): Promise<boolean> {
    const unit = this.#units.get(id);
    if (!unit) return false;
    for (const file of changed) {
      const locator = files[file];
      const witness = unit.files[file]?.witness;
      if (locator && witness && !(await witness.recognises(await this.#openFile(locator))))
        return false;
    }
    this.#attach(unit, plan, files, await this.ask("unit.extend", id, plan));
    return true;
  }

  #attach(unit: HostedUnit, plan: UnitPlan, locators: Locator[], firstNewId: number): void {
    const added = plan.files.slice(unit.files.length);
    unit.files.push(
      ...added.map((path, i) => ({ id: firstNewId + i, path, witness: new Witness() })),
    );
    for (const [i, { id }] of unit.files.entries()) {
      const locator = locators[i];
      if (locator !== undefined) this.#files.set(id, locator);
    }
  }

  async read(id: number, onProgress: (bytes: number) => void): Promise<void> {
    const unit = this.#units.get(id);
    if (!unit) return;
    let bytes = 0;
    let reportedAt = 0;
    const advance = (more: number) => {
      bytes += more;
      if (Date.now() - reportedAt < PROGRESS_INTERVAL_MS) return;
      reportedAt = Date.now();
      onProgress(bytes);
    };
    for (const file of unit.files.keys()) await this.#readFile(id, unit, file, advance);
    unit.isStopped = false;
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
    await this.ask("unit.close", id, {});
    for (const file of unit.files) this.#files.delete(file.id);
  }

  async #readFile(id: number, unit: HostedUnit, file: number, advance: (bytes: number) => void) {
    const hosted = unit.files[file];
    if (!hosted) return;
    const { path, witness } = hosted;
    let offset = 0;
    let interruption: Problem | null = null;
    try {
      const opened = await this.#open(hosted.id);
      offset = await this.ask("unit.begin_file", id, { file, size: opened.size });
      for await (const block of unit.isStopped || offset >= opened.size
        ? []
        : opened.blocks(offset)) {
        if (unit.isStopped) break;
        // Some browsers stream past the size that the file had when it was opened.
        const wanted = block.subarray(0, Math.max(opened.size - offset, 0));
        this.#feed(id, file, wanted, path);
        witness.note(offset, wanted);
        offset += wanted.length;
        advance(wanted.length);
      }
      if (offset > opened.size || (offset < opened.size && !unit.isStopped))
        throw new Error("it became shorter");
      if (offset < opened.size) {
        const where = `byte ${formatCount(offset)}`;
        interruption = makeProblem("cancelled", path, `reading was cancelled at ${where}.`, offset);
      }
    } catch (error) {
      if (error instanceof ProblemError && error.problem.code === "out_of_memory") {
        await this.close(id);
        throw error;
      }
      interruption = unreadable(path, error, offset);
    }
    if (this.#units.has(id)) await this.ask("unit.end_file", id, { file, interruption });
  }

  #feed(unit: number, file: number, block: Uint8Array, path: string): void {
    for (let at = 0; at < block.length; ) {
      const input = this.#engine.input(); // Anew each time: the heap moves when it grows.
      const piece = block.subarray(at, at + input.length);
      input.set(piece);
      if (!this.#engine.feed(unit, file, piece.length)) {
        throw new ProblemError(makeProblem("out_of_memory", path, OUT_OF_MEMORY));
      }
      at += piece.length;
    }
  }

  async #answer(name: string, unit: number, args: Wire): Promise<unknown> {
    const room = this.#engine.attach(args.attachment.length);
    if (room.length < args.attachment.length) {
      throw new ProblemError(makeProblem("out_of_memory", "", OUT_OF_MEMORY));
    }
    room.set(args.attachment);
    for (;;) {
      const json = this.#engine.ask(name, unit, args.json);
      const answer = fromWire({ json, attachment: this.#engine.attachment() }) as Answer;
      if ("reply" in answer) return answer.reply;
      if ("problem" in answer) throw new ProblemError(answer.problem);
      await Promise.all(answer.needs.map((range) => this.#supply(range)));
    }
  }

  async #supply({ file, offset, size }: ByteRange): Promise<void> {
    try {
      const bytes = await (await this.#open(file)).read(offset, size);
      if (bytes.length < size) throw new Error("it became shorter");
      const block = this.#engine.supply(file, offset, size);
      if (block.length < size) throw new Error("there is no memory left for it");
      block.set(bytes);
    } catch (error) {
      this.#engine.refuse(file, unreadable("", error).message);
    }
  }

  async #open(file: number): Promise<OpenFile> {
    const locator = this.#files.get(file);
    if (locator === undefined) throw new Error("it was closed");
    return this.#openFile(locator);
  }
}
