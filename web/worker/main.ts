// A worker: one engine, and the files of its units. Its first message is the compiled module.
import type { OpenFile } from "../engine/backend.ts";
import { Host } from "../engine/host.ts";
import { diedOf, messageOf, ProblemError } from "../engine/problem.ts";
import { Rpc } from "../engine/rpc.ts";
import { type BrowserFile, openBlob } from "../sources/browser-file.ts";
import { openRanged } from "../sources/ranged-file.ts";
import type { PageFiles } from "./client.ts";

function serve({ data: compiled }: MessageEvent<WebAssembly.Module>): void {
  const host = Host.start(compiled, openFile).catch((error) => {
    throw new ProblemError(diedOf(messageOf(error)));
  });
  host.catch(() => {}); // The first call hears of it.
  const rpc = new Rpc<PageFiles>((message) => postMessage(message), { serves: host });
  addEventListener("message", ({ data }) => rpc.receive(data));

  async function openFile(file: BrowserFile): Promise<OpenFile> {
    if (file instanceof Blob) return openBlob(file);
    const fresh = await rpc.remote.open(file);
    if (fresh instanceof Blob) return openBlob(fresh);
    return openRanged({ size: fresh, read: (at, size) => rpc.remote.read(file, at, size) });
  }
}

addEventListener("message", serve, { once: true });
postMessage("started");
