// The folders that --logdir and --logdir_spec name.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { UsageError } from "../command.ts";

/** `name` stands before the names of its runs, unless it is empty. */
export type Root = { name: string; path: string };

const URI = /^[a-z][a-z0-9.+-]+:\/\//i;
const STARTS_AS_PATH = process.platform === "win32" ? /^([/\\]|[a-z]:[/\\])/i : /^\//;

function homeOf(user: string): string | undefined {
  if (user === "") return homedir();
  try {
    const accounts = readFileSync("/etc/passwd", "utf8").split("\n");
    return accounts.find((line) => line.startsWith(`${user}:`))?.split(":")[5];
  } catch {
    return undefined;
  }
}

/** A shell leaves the ~ in --logdir=~/logs as it is. */
export function localPath(text: string): string {
  if (URI.test(text)) {
    throw new UsageError(`'${text}' is not on a disk. Mount it or copy it, and name that folder.`);
  }
  return text.replace(/^~([^/\\]*)/, (whole, user: string) => homeOf(user) ?? whole);
}

/** Reads "name:path,path,...". Among several, a folder without a name goes by its own. */
export function parseSpec(spec: string): Root[] {
  const parts = spec.split(",").filter((part) => part !== "");
  const taken = new Set<string>();
  return parts.map((part) => {
    const colon = URI.test(part) || STARTS_AS_PATH.test(part) ? -1 : part.indexOf(":");
    const path = localPath(part.slice(colon + 1));
    if (path === "") throw new UsageError(`--logdir_spec has no path after '${part}'.`);
    const given = part.slice(0, Math.max(colon, 0)).replace(/^\/+|\/+$/g, "");
    const wanted = given || (parts.length > 1 ? basename(resolve(path)) || "root" : "");
    let name = wanted;
    for (let copy = 2; taken.has(name); copy++) name = `${wanted} (${copy})`;
    taken.add(name);
    return { name, path };
  });
}
