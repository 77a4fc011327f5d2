import { useEffect, useState } from "preact/hooks";
import type { LayoutSettings, Problem } from "#api";
import type { Embedding, LayoutProgress } from "../../engine/embedding.ts";
import { problemOf } from "../../engine/problem.ts";

/** Each takes at most a few megabytes, and may have taken minutes. */
const MOST_KEPT = 8;
const finished = new WeakMap<Embedding, Map<string, LayoutProgress>>();

export type Layout = {
  progress?: LayoutProgress | undefined;
  problem?: Problem;
  isRunning: boolean;
  isStopped: boolean;
  /** Stops it, which leaves the picture so far, or starts it again. */
  toggle(): void;
};

type State = Pick<Layout, "progress" | "problem"> & { key: string; embedding: Embedding };

/** UMAP or t-SNE, as it settles. Null settings ask for neither. */
export function useLayout(embedding: Embedding, settings: LayoutSettings | null): Layout {
  const key = JSON.stringify(settings);
  const kept = finished.get(embedding) ?? new Map<string, LayoutProgress>();
  finished.set(embedding, kept);
  const [latest, setLatest] = useState<State>();
  const [stoppedKey, setStoppedKey] = useState("");
  const isStopped = stoppedKey === key;
  useEffect(() => setStoppedKey((old) => (old === key ? old : "")), [key]);
  useEffect(() => {
    if (!settings || isStopped || kept.has(key)) return;
    const stopping = new AbortController();
    const { signal } = stopping;
    const update = (state: Partial<State>) => setLatest({ key, embedding, ...state });
    function onProgress(progress: LayoutProgress) {
      if (progress.isMoving && progress.share === 1) kept.set(key, progress);
      for (const old of [...kept.keys()].slice(0, -MOST_KEPT)) kept.delete(old);
      update({ progress });
    }
    update({});
    embedding
      .layOut(settings, onProgress, signal)
      .catch((error) => signal.aborted || update({ problem: problemOf(error) }));
    return () => stopping.abort();
  }, [embedding, key, isStopped]);

  const toggle = () => setStoppedKey(isStopped ? "" : key);
  if (kept.has(key)) return { progress: kept.get(key), isRunning: false, isStopped: false, toggle };
  const state = latest?.key === key && latest.embedding === embedding ? latest : undefined;
  return { ...state, isRunning: !!settings && !isStopped && !state?.problem, isStopped, toggle };
}
