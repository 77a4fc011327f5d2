// The only code that can reach another origin. A worker has a content security policy of its
// own, so the page, which shows what the files hold, keeps one that lets nothing out.
import { makeProblem, messageOf, ProblemError } from "../../engine/problem.ts";
import { Rpc } from "../../engine/rpc.ts";
import { HttpFailure, type Target } from "./request.ts";
import { download, type KnownFile, probe, readRange } from "./transfer.ts";

export type Task =
  { kind: "download" | "probe" } | { kind: "read"; file: KnownFile; offset: number; size: number };

const PROGRESS_INTERVAL_MS = 200;

const running = new Map<number, AbortController>();

function transfer(task: Task, target: Target, onBytes: (bytes: number) => void) {
  if (task.kind === "read") return readRange(target, task.file, task.offset, task.size);
  let reportedAt = performance.now();
  return (task.kind === "probe" ? probe : download)(target, (bytes) => {
    if (performance.now() - reportedAt < PROGRESS_INTERVAL_MS) return;
    reportedAt = performance.now();
    onBytes(bytes);
  });
}

const fetcher = {
  /** `id` is the caller's, for `cancel()`. The code of a failure is its `FailureKind`. */
  async perform(
    id: number,
    task: Task,
    address: Pick<Target, "url" | "followsRedirects">,
    onBytes: (bytes: number) => void,
    onNewWait: Target["onWait"],
  ): Promise<unknown> {
    const controller = new AbortController();
    running.set(id, controller);
    let wait = "";
    function onWait(reason: string) {
      if (reason !== wait) onNewWait(reason);
      wait = reason;
    }
    try {
      return await transfer(task, { ...address, signal: controller.signal, onWait }, onBytes);
    } catch (error) {
      const kind = error instanceof HttpFailure ? error.kind : "final";
      throw new ProblemError(makeProblem(kind, "", messageOf(error)));
    } finally {
      running.delete(id);
    }
  },
  cancel: async (id: number) => running.get(id)?.abort(),
};
export type Fetcher = typeof fetcher;

const rpc = new Rpc((message, transfer) => postMessage(message, { transfer }), {
  serves: fetcher,
  transfersBytes: true,
});
addEventListener("message", ({ data }) => rpc.receive(data));

postMessage("started");
