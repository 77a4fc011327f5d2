import type { RunInfo, TagInfo, TraceInfo } from "#api";
import { notFound } from "./errors.ts";
import type { HeldUnit } from "./held-unit.ts";
import { OpenModel, peaksOf } from "./model.ts";
import type {
  DeviceMemory,
  Run,
  RunMetadata,
  Scalars,
  SummaryMetadata,
  TensorEvent,
} from "./public/index.ts";
import { allOf, camel, pagesOf, rangeIn, tensorOf } from "./replies.ts";

export class OpenRun extends OpenModel implements Run {
  readonly #held: HeldUnit;
  #info: RunInfo | undefined;
  #tags = new Map<string, TagInfo>();

  constructor(held: HeldUnit) {
    super(held);
    this.#held = held;
    held.onRead = async (unit) => {
      this.#info = await unit.ask("library.run", { purge: held.session.purge });
      this.#tags = new Map(this.#info.tags.map((info) => [info.tag, info]));
    };
  }

  get startTime(): number | null {
    return this.#info?.start_time ?? null;
  }

  get sourceWriter(): string | null {
    return this.#info?.source_writer || null;
  }

  tags(plugin?: string): string[] {
    const all = [...this.#tags.values()];
    return all.flatMap((one) => (plugin === undefined || one.plugin === plugin ? [one.tag] : []));
  }

  summaryMetadata(tag: string): SummaryMetadata {
    const { plugin, display_name, description, content } = this.#tag(tag);
    return { plugin, displayName: display_name, description, content: content.slice() };
  }

  activePlugins(): string[] {
    return [...new Set([...this.#tags.values()].flatMap(({ plugin }) => plugin || []))].sort();
  }

  pluginContent(plugin: string): Map<string, Uint8Array> {
    return new Map(this.tags(plugin).map((tag) => [tag, this.#tag(tag).content.slice()]));
  }

  async count(tag: string): Promise<number> {
    return this.#held.ask("library.point_count", this.#seriesOf(tag));
  }

  async scalars(tag: string, begin?: number, end?: number): Promise<Scalars> {
    const series = this.#seriesOf(tag);
    const whole = rangeIn(await this.count(tag), begin, end);
    const column = () => new Float64Array(whole.end - whole.begin);
    const scalars = { steps: column(), wallTimes: column(), values: column() };
    const pages = pagesOf(
      whole,
      (range) => this.#held.ask("library.scalars", { ...series, range }),
      (page) => page.steps.length,
    );
    let at = 0;
    for await (const { steps, wall_times, values } of pages) {
      scalars.steps.set(steps, at);
      scalars.wallTimes.set(wall_times, at);
      scalars.values.set(values, at);
      at += steps.length;
    }
    return scalars;
  }

  async tensors(tag: string, begin?: number, end?: number): Promise<TensorEvent[]> {
    const series = this.#seriesOf(tag);
    const points = await allOf(rangeIn(await this.count(tag), begin, end), (range) =>
      this.#held.ask("library.tensors", { ...series, range }),
    );
    return points.map(({ step, wall_time, tensor }) => ({
      step,
      wallTime: wall_time,
      tensor: tensorOf(tensor),
    }));
  }

  metaGraph(): Promise<Uint8Array | null> {
    return this.#held.ask("library.meta_graph", {});
  }

  runMetadataTags(): string[] {
    return this.#info?.traces.map(({ tag }) => tag) ?? [];
  }

  async runMetadata(tag: string): Promise<RunMetadata> {
    const { series, point } = this.#trace(tag);
    return camel(await this.#held.ask("library.run_metadata", { series, point }));
  }

  async tracedMemory(tag: string): Promise<DeviceMemory[]> {
    return peaksOf(this.#held, { origin: "trace", series: this.#trace(tag).series, batch: 1 });
  }

  pluginAssets(plugin: string): string[] {
    const prefix = this.#assetFolder(plugin);
    const paths = this.#held.session.paths().filter((path) => path.startsWith(prefix));
    const names = paths.map((path) => path.slice(prefix.length));
    return names.filter((name) => !/^$|\/$|(^|\/)\._/.test(name)).sort();
  }

  async readPluginAsset(plugin: string, name: string): Promise<Uint8Array> {
    const names = this.pluginAssets(plugin);
    if (!names.includes(name)) notFound("asset", name, names);
    return this.#held.session.readFile(this.#assetFolder(plugin) + name);
  }

  reload(): Promise<void> {
    return this.#held.session.reload(this.#held);
  }

  #tag(tag: string): TagInfo {
    return this.#tags.get(tag) ?? notFound("tag", tag, this.#tags.keys());
  }

  #seriesOf(tag: string) {
    return { series: this.#tag(tag).series, purge: this.#held.session.purge };
  }

  #trace(tag: string): TraceInfo {
    const found = this.#info?.traces.find((trace) => trace.tag === tag);
    return found ?? notFound("run metadata", tag, this.runMetadataTags());
  }

  #assetFolder(plugin: string): string {
    return `${this.name === "." ? "" : `${this.name}/`}plugins/${plugin}/`;
  }
}
