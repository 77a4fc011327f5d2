// The one list of the files that may leave a folder: by `publish`, in a saved page, or from the
// launcher to its page. It also has the files that are held back, and why.
import type { UnitPlan } from "#api";
import { keyOf } from "./catalog.ts";
import { folderOf } from "./format.ts";
import type { Folder, FoundFile, FoundUnit } from "./pool.ts";
import { messageOf } from "./problem.ts";

/** Where symbolic links lead a file. */
export type LinkTarget =
  | "inside"
  /** Outside, but with the rest of its unit, whose whole folder is linked. */
  | "linked_folder"
  /** To a file outside that has the link's own name. */
  | "same_name"
  /** To a hidden file inside. */
  | "hidden"
  | "outside";

/** `sibling` is a file in the folder of the unit that brings `path`. */
export type FollowLinks = (path: string, sibling: string) => Promise<LinkTarget>;

export type SharedFile = {
  path: string;
  size: number;
  /** The keys of the units that use it. */
  users: string[];
  /** Those of them that it is part of. It is shared only together with one of these. */
  owners: string[];
  /** No unit reads it: it lies under a run's plugins/ folder. */
  isAsset: boolean;
  /** A config or a text log. A job may write it anew, so its start alone may make no sense. */
  isText: boolean;
  /** It lies outside the folder, and a link brings it in. */
  isLinked: boolean;
  /**
   * Only of a file that is rewritten rather than appended to: the time of its last change, or null
   * if that came after the folder was last read.
   */
  modified?: number | null;
  /** Why it is not shared. Completes a sentence after its path. */
  leftOut?: string;
};

/** The strongest claim on a file makes a unit its owner. */
const STRENGTH = { asset: 0, named: 1, own: 2 };

type Claim = Pick<SharedFile, "users" | "owners"> & {
  strength: number;
  /** As `FollowLinks` takes it. */
  sibling: string;
  isHidden: boolean;
  /** Whether it may be a link to a file of its name elsewhere, as `ln -s RUN/* .` makes. */
  allowsSameName: boolean;
  /** As it was when it was read, unless it holds records and so may have grown. */
  asRead: FoundFile<unknown> | undefined;
  isText: boolean;
  /** A text log that has grown is told from a rewritten one by the last bytes that were read. */
  mayGrow: boolean;
};

/** `sibling` is one of its event files. */
type EventFolder = { plan: UnitPlan; sibling: string };

const LEADS_OUTSIDE = "is a link to a file outside the folder. Copy it in to share it";

/** Whether `path` has a name that begins with a dot, after those that it shares with `folder`. */
function isHiddenFrom(folder: string, path: string): boolean {
  const [names, known] = [path.split("/"), folder.split("/")];
  const firstOwn = names.findIndex((name, i) => name !== known[i]);
  return names.slice(firstOwn).some((name) => name.startsWith("."));
}

/** The configs and text logs of a training. Unlike its event files they have no checksums. */
export const textFilesOf = ({ configs, logs }: UnitPlan): string[] => [
  ...configs,
  ...logs.flatMap(({ name, is_text }) => (is_text ? name : [])),
];

function refusalOfLink(target: LinkTarget, { allowsSameName }: Claim): string | undefined {
  if (target === "hidden") return "is a link to a hidden file. Copy it in to share it";
  const isRefused = target === "outside" || (target === "same_name" && !allowsSameName);
  return isRefused ? LEADS_OUTSIDE : undefined;
}

export class ShareList {
  readonly #folder: Folder<unknown>;
  readonly #followLinks: FollowLinks;
  readonly #claims = new Map<string, Claim>();

  /** A browser tells nothing of links, so there `followLinks` is left out. */
  constructor(
    folder: Folder<unknown>,
    units: readonly FoundUnit<unknown>[],
    followLinks: FollowLinks = async () => "inside",
  ) {
    this.#folder = folder;
    this.#followLinks = followLinks;
    const runs = new Map<string, EventFolder>();
    for (const { plan, files } of units) {
      const texts = new Set(textFilesOf(plan));
      for (const [i, path] of plan.files.entries()) {
        const isText = texts.has(path);
        const holdsRecords = plan.has_checksummed_records && !isText;
        // A training's files lie in several folders, and each answers for its own.
        const sibling = plan.kind === "run" ? path : (plan.files[0] ?? path);
        if (plan.kind === "run" && !isText) runs.set(folderOf(path), { plan, sibling });
        // A projector's config may name any file, such as the index of a checkpoint.
        const isNamed = plan.kind === "projector" && i > 0;
        const claim = this.#claim(path, plan, isNamed ? STRENGTH.named : STRENGTH.own, sibling);
        if (!claim.owners.includes(keyOf(plan))) continue;
        // Editors and rsync leave hidden copies beside logs, and these match by name or content.
        const mayBeStray = isNamed || plan.has_checksummed_records;
        claim.isHidden = mayBeStray && isHiddenFrom(folderOf(sibling), path);
        claim.allowsSameName = holdsRecords;
        claim.isText = isText;
        claim.mayGrow = isText && !plan.configs.includes(path);
        if (!holdsRecords) claim.asRead = files[i];
      }
    }
    for (const path of folder.paths) if (!path.endsWith("/")) this.#claimAsset(path, runs);
  }

  /** Those that pass without a look at the disk. The others are never shared. */
  get candidates(): string[] {
    return [...this.#claims].flatMap(([path, { isHidden }]) => (isHidden ? [] : path));
  }

  isAsset(path: string): boolean {
    return this.#claims.get(path)?.strength === STRENGTH.asset;
  }

  /** Looks at every file as it is now. */
  async files(): Promise<SharedFile[]> {
    return Promise.all([...this.#claims].map(([path, claim]) => this.#examine(path, claim)));
  }

  /** Undefined for a path that no unit uses. */
  async file(path: string): Promise<SharedFile | undefined> {
    const claim = this.#claims.get(path);
    return claim && this.#examine(path, claim);
  }

  #claim(path: string, plan: UnitPlan, strength: number, sibling: string): Claim {
    const key = keyOf(plan);
    let claim = this.#claims.get(path);
    if (!claim || strength > claim.strength) {
      claim = {
        users: claim?.users ?? [],
        owners: [],
        strength,
        sibling,
        isHidden: false,
        allowsSameName: false,
        asRead: undefined,
        isText: false,
        mayGrow: false,
      };
      this.#claims.set(path, claim);
    }
    claim.users.push(key);
    if (strength === claim.strength) claim.owners.push(key);
    return claim;
  }

  /**
   * `runs` is by folder. The outermost run comes last and so judges the links: one under its
   * plugins/ must not bring a folder merely because that holds a run too.
   */
  #claimAsset(path: string, runs: Map<string, EventFolder>): void {
    if (!path.includes("plugins/")) return;
    for (const { index } of [...path.matchAll(/(?<=^|\/)plugins\//g)].reverse()) {
      const run = runs.get(path.slice(0, index));
      if (!run) continue;
      const claim = this.#claim(path, run.plan, STRENGTH.asset, run.sibling);
      claim.sibling = run.sibling;
      claim.isHidden ||= isHiddenFrom(path.slice(0, index), path);
      claim.allowsSameName = false;
    }
  }

  async #examine(path: string, claim: Claim): Promise<SharedFile> {
    const { users, owners, sibling, asRead, isText } = claim;
    const isAsset = this.isAsset(path);
    const file: SharedFile = { path, size: 0, users, owners, isAsset, isText, isLinked: false };
    if (claim.isHidden) return { ...file, leftOut: "is hidden" };
    try {
      const target = await this.#followLinks(path, sibling);
      const leftOut = refusalOfLink(target, claim);
      if (leftOut) return { ...file, leftOut };
      const { size, modified } = await this.#folder.find(path);
      const isSame = asRead?.size === size && asRead.modified === modified;
      const isGrowing = claim.mayGrow && (isSame || size > (asRead?.size ?? 0));
      return {
        ...file,
        size,
        isLinked: target !== "inside",
        ...(asRead && !isGrowing && { modified: isSame ? modified : null }),
      };
    } catch (error) {
      // The rest of a system's message is the file's place on the disk.
      return { ...file, leftOut: `cannot be read (${messageOf(error).replace(/, \w+ '.*/s, "")})` };
    }
  }
}

/**
 * What is left of a folder's list when only the units with these keys are shared. Files that those
 * use of other units stay in it as left out. `whyNot` completes "belongs to the checkpoint NAME,
 * which".
 */
export function filesOfUnits(
  files: SharedFile[],
  keys: ReadonlySet<string>,
  whyNot: string,
): SharedFile[] {
  const isChosen = (key: string) => keys.has(key);
  return files
    .filter(({ users }) => users.some(isChosen))
    .map((file) =>
      file.owners.some(isChosen)
        ? file
        : { ...file, leftOut: `belongs to the ${file.owners[0]}, which ${whyNot}` },
    );
}
