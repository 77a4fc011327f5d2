// The memory that a profile or a snapshot recorded, as the page, the commands and the library put it.
import type { AliveAllocations, AllocationKey, AllocatorReport, ProfileSummary } from "#api";
import { formatBytes } from "./format.ts";
import type { ProfileUnit } from "./recordings.ts";

export type Allocator = AllocatorReport & { id: number };

const isHost = ({ name }: AllocatorReport) => /cpu|host|mkl/i.test(name);

/** Those that have an event: accelerators before the host, then the fullest first. */
export function allocatorsOf(devices: AllocatorReport[]): Allocator[] {
  return devices
    .map((device, id) => ({ ...device, id }))
    .filter(({ events }) => events > 0)
    .sort((a, b) => Number(isHost(a)) - Number(isHost(b)) || b.peak_bytes - a.peak_bytes);
}

/** A snapshot knows stacks and no ops. */
export const usualKeyOf = ({ format }: ProfileSummary): AllocationKey =>
  format === "cuda_snapshot" ? "source" : "op";

const UNLABELLED: Record<AllocationKey, string> = {
  op: "outside any op",
  source: "no source recorded",
};

/** What a reader must know beside a peak, as sentences. */
export function describeAllocator(device: AllocatorReport, summary: ProfileSummary): string[] {
  const { format, is_whole } = summary;
  const { name, peak_reserved_bytes: reserved, failure } = device;
  const isPartial = format === "chrome" && (name === "cpu" || !device.has_totals);
  return [
    !is_whole && "Only a part of the file could be read, so the true peak may be higher.",
    failure && `An allocation of ${formatBytes(failure.bytes)} failed on ${name}: out of memory.`,
    reserved && `The allocator reserved up to ${formatBytes(reserved)}.`,
    isPartial &&
      "This counts only what was allocated while a profiler ran, so not the weights from before.",
    format === "cuda_snapshot" &&
      "A snapshot's history holds only the latest allocations, if any, so an earlier peak may have been higher.",
    !device.has_addresses && "The profile has no addresses, so it cannot tell what was alive.",
  ].filter((line) => typeof line === "string");
}

/** With a last row for what was there before the recording, if anything was. */
export function aliveRows({ groups, earlier_bytes }: AliveAllocations, key: AllocationKey) {
  const rows = groups.map((group) => ({ ...group, title: group.label || UNLABELLED[key] }));
  const earlier = { bytes: earlier_bytes, title: "allocated before the recording" };
  return earlier_bytes > 0 && groups.length > 0 ? [...rows, earlier] : rows;
}

/** One entry of "profiles" in `tensorloupe memory --json`. */
export async function allocationReport({ unit, name, summary }: ProfileUnit) {
  const devices = [];
  for (const device of allocatorsOf((await unit.ask("profile.memory", {})).devices)) {
    const key = usualKeyOf(summary);
    const alive = await unit.ask("profile.alive", { device: device.id, key });
    devices.push({
      device: device.name,
      peak_bytes: device.peak_bytes,
      peak_reserved_bytes: device.peak_reserved_bytes,
      failed_bytes: device.failure?.bytes ?? null,
      grouped_by: key,
      alive: alive.groups.map(({ label, bytes, count, stack }) => ({ label, bytes, count, stack })),
      earlier_bytes: alive.earlier_bytes,
      notes: describeAllocator(device, summary),
    });
  }
  return { name, devices };
}
