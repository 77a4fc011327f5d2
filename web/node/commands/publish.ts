import { basename, resolve } from "node:path";
import type { Problem } from "#api";
import { counted, formatBytes } from "../../engine/format.ts";
import {
  describeProblem,
  makeProblem,
  messageOf,
  ProblemError,
  unreadable,
} from "../../engine/problem.ts";
import {
  DUMP_WARNING,
  filesToShare,
  LOG_WARNING,
  PUBLISHED,
  type PublishedList,
  type PublishedPart,
} from "../../engine/shared-formats.ts";
import { type Command, UsageError } from "../command.ts";
import { diskFolder } from "../disk.ts";
import { localPool } from "../load.ts";
import { appFiles, GIT_ATTRIBUTES } from "../publish/app-files.ts";
import { refuseOverlap, SiteFolder, sha256 } from "../publish/site-folder.ts";
import { warn, writeLines } from "../terminal.ts";
import { WASM_FILE } from "../with-units.ts";

/** GitHub refuses files over 100 MiB, and other hosts of static sites those over 25 MiB. */
const PART_BYTES = 24 << 20;
const GITHUB_PAGES_BYTES = 1e9;

/** Each part is valid until the next is asked for. */
async function* partsOf(blocks: AsyncIterable<Uint8Array>, buffer: Uint8Array) {
  let filled = 0;
  for await (const block of blocks) {
    for (let at = 0; at < block.length; ) {
      const piece = block.subarray(at, at + buffer.length - filled);
      buffer.set(piece, filled);
      at += piece.length;
      filled += piece.length;
      if (filled < buffer.length) continue;
      yield buffer;
      filled = 0;
    }
  }
  if (filled > 0) yield buffer.subarray(0, filled);
}

function unwritable(out: string, error: unknown): ProblemError {
  const cause = messageOf(error).replace(/, \w+ '.*/s, "");
  return new ProblemError(makeProblem("unwritable", out, `cannot be written (${cause}).`));
}

/** Of a file that cannot be read, what can be is kept. The failure is added to `problems`. */
async function copyData(
  paths: Iterable<string>,
  bytesOf: (path: string) => AsyncIterable<Uint8Array>,
  site: SiteFolder,
  problems: Problem[],
): Promise<PublishedList["files"]> {
  const buffer = new Uint8Array(PART_BYTES);
  const files: PublishedList["files"] = [];
  for (const path of paths) {
    const parts: PublishedPart[] = [];
    async function* readable() {
      try {
        yield* bytesOf(path);
      } catch (error) {
        problems.push(unreadable(path, error));
      }
    }
    const known = problems.length;
    for await (const part of partsOf(readable(), buffer))
      parts.push({ href: await site.writeData(part), size: part.length });
    const size = parts.reduce((sum, part) => sum + part.size, 0);
    if (size > 0 || problems.length === known) files.push({ path, size, parts });
  }
  return files;
}

async function publish(input: string, out: string): Promise<number> {
  const pool = localPool(WASM_FILE);
  const listing = await diskFolder(pool, input);
  await refuseOverlap(out, input, listing.paths);
  const { folder, jobs } = await pool.survey(listing);
  async function* bytesOf(path: string) {
    yield* pool.bytesOf(await folder.find(path));
  }
  const app = await appFiles();
  const hashes = new Map([...app].map(([path, content]) => [path, sha256(content)]));
  const site = await SiteFolder.claim(out, hashes);
  warn(jobs.some(({ plan }) => plan.kind === "dump") ? DUMP_WARNING : LOG_WARNING);

  const problems = [...folder.problems, ...jobs.flatMap(({ plan }) => plan.problems)];
  const paths = new Set(jobs.flatMap(({ plan }) => filesToShare(plan, folder.paths)));
  let files: PublishedList["files"] = [];
  try {
    await site.write(GIT_ATTRIBUTES, app.get(GIT_ATTRIBUTES) ?? "");
    files = await copyData(paths, bytesOf, site, problems);
    if (files.length > 0) {
      for (const [path, content] of app) await site.write(path, content);
      const name = basename(resolve(input));
      const list: PublishedList = { ...PUBLISHED, name, files, written: site.written };
      await site.finish(`${JSON.stringify(list)}\n`);
    }
  } catch (error) {
    await site.abandon().catch(() => {});
    throw unwritable(out, error);
  }
  for (const problem of problems) warn(describeProblem(problem));
  if (files.length === 0) {
    warn(`${input}: no file could be read, so nothing was published.`);
    return 1;
  }

  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  if (bytes > GITHUB_PAGES_BYTES) warn("GitHub Pages takes sites of up to 1 GB. Use a bucket.");
  const kinds = jobs.map(({ plan }) => plan.kind);
  const counts = [...new Set(kinds)].map((kind) =>
    counted(kinds.filter((k) => k === kind).length, kind),
  );
  await writeLines([
    `Published ${counts.join(", ")} (${formatBytes(bytes)}) in ${out}.`,
    "Put that folder on any static host. It does not open from file://.",
  ]);
  return 0;
}

export const command: Command = {
  name: "publish",
  operands: ["PATH"],
  options: { out: "text" },
  usage: [["publish PATH --out DIR", "Write a static site that opens on this data."]],
  async run(call) {
    const out = call.text("out");
    if (!out) throw new UsageError("publish needs --out DIR.");
    return publish(call.operands[0] ?? "", out);
  },
};
