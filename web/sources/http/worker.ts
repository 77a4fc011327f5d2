// The only code that can reach another origin. A worker has a content security policy of its
// own, so the page, which shows what the files hold, keeps one that lets nothing out.
import { messageOf } from "../../engine/problem.ts";
import { type FailureKind, HttpFailure, type Target } from "./request.ts";
import { download, type KnownFile, probe, readRange } from "./transfer.ts";

export type Task =
  { kind: "download" | "probe" } | { kind: "read"; file: KnownFile; offset: number; size: number };

export type ToFetcher = { id: number } & (
  | { task: Task; url: string; followsRedirects: boolean }
  | { cancel: true }
);

export type FromFetcher = { id: number } & (
  | { result: unknown }
  | { failure: FailureKind; message: string }
  | { bytes: number }
  | { wait: string }
);

const PROGRESS_INTERVAL_MS = 200;

const running = new Map<number, AbortController>();

const post = (message: FromFetcher, transfer: Transferable[] = []) =>
  postMessage(message, { transfer });

function perform(id: number, task: Task, target: Target) {
  if (task.kind === "read") return readRange(target, task.file, task.offset, task.size);
  let reportedAt = performance.now();
  return (task.kind === "probe" ? probe : download)(target, (bytes) => {
    if (performance.now() - reportedAt < PROGRESS_INTERVAL_MS) return;
    reportedAt = performance.now();
    post({ id, bytes });
  });
}

addEventListener("message", async ({ data }: MessageEvent<ToFetcher>) => {
  const { id } = data;
  if ("cancel" in data) return running.get(id)?.abort();
  const controller = new AbortController();
  running.set(id, controller);
  let wait = "";
  function onWait(reason: string) {
    if (reason !== wait) post({ id, wait: reason });
    wait = reason;
  }
  try {
    const result = await perform(id, data.task, { ...data, signal: controller.signal, onWait });
    post({ id, result }, result instanceof Uint8Array ? [result.buffer] : []);
  } catch (error) {
    const failure = error instanceof HttpFailure ? error.kind : "final";
    post({ id, failure, message: messageOf(error) });
  } finally {
    running.delete(id);
  }
});

postMessage("started");
