import { basename, resolve } from "node:path";
import type { Problem } from "#api";
import { isMember } from "../../engine/archive/source.ts";
import { Catalog, keyOf } from "../../engine/catalog.ts";
import { counted, formatBytes } from "../../engine/format.ts";
import { describeProblem, unreadable } from "../../engine/problem.ts";
import { SECRETS_WARNING, secretLines, secretsIn } from "../../engine/secrets.ts";
import { filesOfUnits, type SharedFile, ShareList } from "../../engine/share-list.ts";
import {
  DUMP_WARNING,
  LOG_WARNING,
  PROFILE_WARNING,
  PUBLISHED,
  type PublishedList,
  type PublishedPart,
} from "../../engine/shared-formats.ts";
import { type Command, UsageError } from "../command.ts";
import { diskFolder } from "../disk.ts";
import { onInterruption } from "../interruption.ts";
import { linkTargetOf, realOf } from "../links.ts";
import { localPool } from "../load.ts";
import { unwritable } from "../new-files.ts";
import { appFiles, GIT_ATTRIBUTES } from "../publish/app-files.ts";
import { refuseOverlap, SiteFolder, sha256 } from "../publish/site-folder.ts";
import { table, warn, writeLines } from "../terminal.ts";

/** GitHub refuses files over 100 MiB, and other hosts of static sites those over 25 MiB. */
const PART_BYTES = 24 << 20;
const GITHUB_PAGES_BYTES = 1e9;

const NEEDS_ASKING = "is published only with --checkpoints";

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

/** Of a file that cannot be read, what can be is kept. The failure is added to `problems`. */
async function copyData(
  listed: SharedFile[],
  bytesOf: (file: SharedFile) => AsyncIterable<Uint8Array>,
  site: SiteFolder,
  problems: Problem[],
): Promise<PublishedList["files"]> {
  const buffer = new Uint8Array(PART_BYTES);
  const files: PublishedList["files"] = [];
  for (const file of listed) {
    const { path } = file;
    const parts: PublishedPart[] = [];
    async function* readable() {
      try {
        yield* bytesOf(file);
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

const bytesIn = (files: { size: number }[]) => files.reduce((sum, file) => sum + file.size, 0);

function listLines(files: SharedFile[]): string[] {
  const rows = files.map(({ path, size, isLinked }) => [
    formatBytes(size),
    isLinked ? `${path} (linked from outside)` : path,
  ]);
  return [
    `${counted(files.length, "file")} to publish (${formatBytes(bytesIn(files))}):`,
    ...table(rows, "rl").map((line) => line.trimEnd()),
  ];
}

/** A dry run makes the same checks of `out`, if it is given. */
type Request = { input: string; out: string | undefined; isDry: boolean; withCheckpoints: boolean };

/** Finds the units of the input, and the files that go with them. */
async function surveyInput({ input, out, withCheckpoints }: Request) {
  const pool = localPool();
  const listing = await diskFolder(pool, input);
  if (out) await refuseOverlap(out, input, listing.paths);
  const { folder, units } = await pool.survey(listing);
  async function onDisk(path: string) {
    const { locator } = await folder.find(path);
    return isMember(locator) ? locator.archive.locator : locator;
  }
  // A checkpoint's prefix is not itself on the disk.
  const roots = await realOf(input).then(
    (root) => [root],
    () => [],
  );
  const list = new ShareList(folder, units, async (path, sibling) =>
    linkTargetOf(await onDisk(path), await onDisk(sibling), roots),
  );
  const found = units.map(({ plan }) => plan);
  const unasked = found.filter((plan) => plan.is_shared_unasked);
  // To name an input that holds nothing else is to ask.
  const plans = withCheckpoints || unasked.length === 0 ? found : unasked;
  const keys = new Set(plans.map(keyOf));
  const all = filesOfUnits(await list.files(), keys, NEEDS_ASKING);
  const listed = all.filter(({ leftOut }) => !leftOut);
  const owners = new Set(listed.flatMap((file) => (file.isAsset ? [] : file.owners)));
  // Hugging Face logs its arguments among the events, so those have to be read.
  const catalog = new Catalog(pool);
  await catalog.update({ units: units.filter(({ plan }) => plan.kind === "run"), problems: [] });
  const paths = new Set(listed.map(({ path }) => path));
  const secrets = await secretsIn(catalog.entries.flatMap(({ state }) => state?.unit ?? []));
  return {
    listed,
    secrets: secrets.filter(({ path }) => paths.has(path)),
    leftOut: [
      ...all.flatMap(({ path, leftOut }) => (leftOut ? `${path} ${leftOut}` : [])),
      ...found.flatMap((plan) =>
        keys.has(keyOf(plan)) ? [] : `the ${keyOf(plan)} ${NEEDS_ASKING}`,
      ),
    ],
    kinds: plans.flatMap((plan) => (owners.has(keyOf(plan)) ? plan.kind : [])),
    problems: [...folder.problems, ...plans.flatMap((plan) => plan.problems)],
    /** As far as it was listed, though a running job may have added more. A text goes whole. */
    async *bytesOf({ path, size, isText }: SharedFile) {
      const now = await folder.find(path);
      yield* pool.bytesOf(isText ? now : { ...now, size });
    },
  };
}

async function claimSite(out: string) {
  const app = await appFiles();
  const hashes = new Map([...app].map(([path, content]) => [path, sha256(content)]));
  return { out, app, site: await SiteFolder.claim(out, hashes) };
}

async function publish(request: Request): Promise<number> {
  const { input, isDry } = request;
  const { listed, secrets, leftOut, kinds, problems, bytesOf } = await surveyInput(request);
  const claimed = request.out ? await claimSite(request.out) : undefined;
  warn(kinds.includes("dump") ? DUMP_WARNING : LOG_WARNING);
  if (kinds.includes("profile")) warn(PROFILE_WARNING);
  if (isDry) await writeLines(listLines(listed));
  else for (const line of listLines(listed)) warn(line);
  for (const reason of leftOut) warn(`Left out: ${reason}.`);
  if (secrets.length > 0) warn(SECRETS_WARNING);
  for (const line of secretLines(secrets)) warn(`  ${line}`);
  if (!claimed || isDry || listed.length === 0) {
    for (const problem of problems) warn(describeProblem(problem));
    if (listed.length === 0) warn(`${input}: no file can be shared, so nothing was published.`);
    return listed.length === 0 ? 1 : 0;
  }

  const { out, app, site } = claimed;
  let files: PublishedList["files"] = [];
  const knownProblems = problems.length;
  const stopListening = onInterruption(() => site.abandon());
  try {
    await site.write(GIT_ATTRIBUTES, app.get(GIT_ATTRIBUTES) ?? "");
    files = await copyData(listed, bytesOf, site, problems);
    if (files.length > 0) {
      for (const [path, content] of app) await site.write(path, content);
      const name = basename(resolve(input));
      const list: PublishedList = { ...PUBLISHED, name, files, written: site.written };
      await site.finish(`${JSON.stringify(list)}\n`);
    }
  } catch (error) {
    site.abandon();
    throw unwritable(out, error);
  } finally {
    stopListening();
  }
  for (const problem of problems) warn(describeProblem(problem));
  if (files.length === 0) {
    warn(`${input}: no file could be read, so nothing was published.`);
    return 1;
  }

  const bytes = bytesIn(files);
  if (bytes > GITHUB_PAGES_BYTES) warn("GitHub Pages takes sites of up to 1 GB. Use a bucket.");
  const counts = [...new Set(kinds)].map((kind) =>
    counted(kinds.filter((k) => k === kind).length, kind),
  );
  await writeLines([
    `Published ${counts.join(", ")} (${formatBytes(bytes)}) in ${out}.`,
    "Put that folder on any static host. It does not open from file://.",
  ]);
  const isWhole = ({ size, isText }: SharedFile, i: number) => isText || files[i]?.size === size;
  if (problems.length === knownProblems && listed.every(isWhole)) return 0;
  warn("The site is incomplete: not every listed file could be read to its end.");
  return 1;
}

export const command: Command = {
  operands: ["PATH"],
  options: { out: "text", "dry-run": "flag", checkpoints: "flag" },
  usage: [
    ["publish PATH --out DIR", "Write a static site that opens on this data."],
    ["publish PATH --dry-run", "List the files that the site would hold, and write nothing."],
    ["publish ... --checkpoints", "Include the checkpoints, which are left out unless asked for."],
  ],
  async run(call) {
    const [out, isDry] = [call.text("out"), call.flag("dry-run")];
    if (!out && !isDry) throw new UsageError("publish needs --out DIR, or --dry-run.");
    const input = call.operands[0] ?? "";
    return publish({ input, out, isDry, withCheckpoints: call.flag("checkpoints") });
  },
};
