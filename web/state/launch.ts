// What the launcher, if it served this page, was told by its flags.
import type { Signal } from "@preact/signals";
import { LAUNCH_TAG, type Launch } from "../engine/launcher-wire.ts";
import { addressed } from "./address.ts";

const tag = document.querySelector<HTMLMetaElement>(`meta[name="${LAUNCH_TAG}"]`);

/** Null on a static page. */
export const launch: Launch | null = tag && JSON.parse(tag.content);

/**
 * The address comes first, then the flag, then what the user last chose, then `fallback`. A launched
 * page `omitsDefault` from its address, which would otherwise overrule the flag of the next launch.
 */
export function launchedSetting<T>(
  name: string,
  flag: T | undefined,
  fallback: T,
  { omitsDefault = launch !== null } = {},
): Signal<T> {
  return addressed(name, flag ?? fallback, { persists: flag === undefined, omitsDefault });
}
