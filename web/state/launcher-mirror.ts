import type { Backend } from "../engine/backend.ts";
import { keyOf, newSerial } from "../engine/catalog.ts";
import { compareNames } from "../engine/joining/natural-order.ts";
import type { Contents, News, UnitNews } from "../engine/launcher-wire.ts";
import { Unit } from "../engine/unit.ts";
import { launchedFiles } from "./launcher-link.ts";
import { latestKinds } from "./loading.ts";
import { stageUnit } from "./units.ts";

type Mirrored = { id: number; shown?: { news: UnitNews; unit: Unit } };

/** Shows the launcher's units as open ones. Their ids outlast a restart of the launcher. */
export class LauncherMirror {
  /** Of the last news that was taken. */
  session = "";
  revision = 0;
  contents: Contents = { name: "", units: [], paths: [] };
  readonly #backend: Backend<unknown>;
  readonly #units = new Map<string, Mirrored>();

  constructor(backend: Backend<unknown>) {
    this.#backend = backend;
  }

  take({ session, revision, contents, changed }: News): void {
    if (session === this.session && revision <= this.revision) return;
    if (session !== this.session) {
      for (const mirrored of this.#units.values()) this.#hide(mirrored);
    }
    this.session = session;
    this.revision = revision;
    if (contents) this.#takeContents(contents);
    for (const news of changed) {
      const mirrored = this.#units.get(keyOf(news.plan)) ?? { id: newSerial() };
      this.#units.set(keyOf(news.plan), mirrored);
      this.#show(mirrored, news);
    }
  }

  #takeContents(contents: Contents): void {
    if (this.contents.units.length === 0)
      latestKinds.value = contents.units.map(({ kind }) => kind);
    this.contents = contents;
    const keys = new Set(
      contents.units
        .toSorted((a, b) => b.kind.localeCompare(a.kind) || compareNames(a.name, b.name))
        .map(keyOf),
    );
    for (const [key, mirrored] of this.#units) if (!keys.has(key)) this.#hide(mirrored);
    for (const key of keys) if (!this.#units.has(key)) this.#units.set(key, { id: newSerial() });
  }

  #hide(mirrored: Mirrored): void {
    if (mirrored.shown) stageUnit(mirrored.id, null);
    delete mirrored.shown;
  }

  #show(mirrored: Mirrored, news: UnitNews): void {
    const { id, shown } = mirrored;
    const { handle, plan, ...state } = news;
    const unit = shown?.news.handle === handle ? shown.unit : new Unit(plan, this.#backend, handle);
    unit.plan = plan;
    mirrored.shown = { news, unit };
    const { name: origin, paths } = this.contents;
    stageUnit(id, {
      ...state,
      id,
      revision: newSerial(),
      unit,
      origin,
      paths,
      files: launchedFiles,
    });
  }
}
