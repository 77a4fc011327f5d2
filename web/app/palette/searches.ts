// Ops and tensors are too many to list, so the engines search for them.

import { formatPlace, formatShape, opLabel } from "../../engine/format.ts";
import { chosenCheckpoint, showInCheckpoints } from "../../state/checkpoint-link.ts";
import { allSeries } from "../../state/checkpoint-scans.ts";
import { showInDebugger, shownDump } from "../../state/debugger-link.ts";
import { graphOwner, ownerKey, shortFunctionName, showInGraph } from "../../state/graph-link.ts";
import { dumps, type OpenCheckpoint, type OpenDump } from "../../state/units.ts";
import { NO_CONDITIONS } from "../../views/debugger/session.ts";
import { type Owner, owners } from "../../views/graph/owners.ts";
import type { Entry } from "./entry.ts";

/** Of each kind, beginning with the one that its view shows. A search parses what it looks in. */
const MOST_UNITS = 4;
const MOST_ROWS = 100;

async function recordedOps({ name, unit }: OpenDump, text: string): Promise<Entry[]> {
  const pages = (["traces", "executions"] as const).map((list) =>
    unit.ask("list.page", {
      filter: { ...NO_CONDITIONS, list, text },
      begin: 0,
      end: MOST_ROWS,
      with_calls: false,
    }),
  );
  return (await Promise.all(pages))
    .flatMap(({ rows }) => rows)
    .map(({ digest }) => ({
      kind: "Op",
      title: digest.op_name || opLabel(digest),
      detail: `${opLabel(digest)} ${formatPlace(digest.place)}`,
      go: () => showInDebugger(name, digest.value),
    }));
}

async function nodes(owner: Owner, text: string): Promise<Entry[]> {
  const of = { graph: "", function: "", simplifies: true };
  const { listed } = await owner.unit.ask("graph.search", { of, text, skip: 0 });
  return listed.map(({ name, type, functions, within }) => ({
    kind: "Node",
    title: name,
    detail: within ? `${type} in ${shortFunctionName(within)}` : type,
    go: () => showInGraph(ownerKey(owner), name, "", functions),
  }));
}

async function tensors(checkpoint: OpenCheckpoint, search: string): Promise<Entry[]> {
  const { name, unit } = checkpoint;
  const { rows } = await unit.ask("tree.rows", {
    filter: { search, shows_empty: false },
    opened: [],
    closed: [],
    selected: null,
    begin: 0,
    end: MOST_ROWS,
  });
  return rows.flatMap(({ id, note, shape, dtype, tensor_path: title }) => {
    if (!shape || title === null) return [];
    const detail = `${note.includes("/") && note !== title ? `${note} ` : ""}${dtype} ${formatShape(shape)}`;
    return [{ kind: "Tensor", title, detail, go: () => showInCheckpoints(name, id) }];
  });
}

const fewOf = <T>(all: readonly T[], isShown: (item: T) => boolean) =>
  all.toSorted((a, b) => Number(isShown(b)) - Number(isShown(a))).slice(0, MOST_UNITS);

/** Whether `searchEngines()` passes over some of what is open. */
export const isSearchPartial = (): boolean =>
  Math.max(dumps.value.length, owners.value.length, allSeries.value.length) > MOST_UNITS ||
  allSeries.value.some((series) => series.length > 1);

/** Engines take plain text, so they are given the longest word, and the caller tries the rest. */
export async function searchEngines(query: string): Promise<Entry[]> {
  const words = query.split(/\s+/).filter((word, i) => i > 0 || !/^(op|node|tensor)$/i.test(word));
  const [text] = words.sort((a, b) => b.length - a.length);
  if (!text) return [];
  const chosen = chosenCheckpoint.value;
  const ofEachSeries = allSeries.value.flatMap(
    (series) => series.find((one) => one === chosen) ?? series.slice(-1),
  );
  // A unit that cannot be read says so in its own view.
  const replies = await Promise.allSettled([
    ...fewOf(dumps.value, ({ name }) => name === shownDump.value).map((dump) =>
      recordedOps(dump, text),
    ),
    ...fewOf(owners.value, (owner) => ownerKey(owner) === graphOwner.value).map((owner) =>
      nodes(owner, text),
    ),
    ...fewOf(ofEachSeries, (one) => one === chosen).map((one) => tensors(one, text)),
  ]);
  const distinct = new Map<string, Entry>();
  for (const entry of replies.flatMap((reply) =>
    reply.status === "fulfilled" ? reply.value : [],
  )) {
    const key = JSON.stringify([entry.kind, entry.title, entry.detail]);
    if (!distinct.has(key)) distinct.set(key, entry);
  }
  return [...distinct.values()];
}
