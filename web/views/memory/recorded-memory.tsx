// The allocations of a profile or a snapshot: use over time, and what was alive at one instant.
// biome-ignore-all lint/a11y/noNoninteractiveTabindex: a pane that scrolls must take the keys.
import { useState } from "preact/hooks";
import type { AliveAllocations, AllocationKey, RecordedMemory } from "#api";
import {
  type Allocator,
  aliveRows,
  allocatorsOf,
  describeAllocator,
  usualKeyOf,
} from "../../engine/allocations.ts";
import { counted, formatBytes, formatCount } from "../../engine/format.ts";
import { formatMicros } from "../../engine/memory.ts";
import type { OpenProfile } from "../../state/profiles.ts";
import { setter } from "../../state/setter.ts";
import { EmptyState, ProblemNote, Segments, Waiting } from "../../widgets/controls.tsx";
import { StackList } from "../../widgets/stack-list.tsx";
import { Timeline } from "../../widgets/timeline/timeline.tsx";
import { Track } from "../../widgets/timeline/track.tsx";
import { Zoom } from "../../widgets/timeline/zoom.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { instantControls } from "./instant-controls.ts";
import { OwnerChoice } from "./owner-choice.tsx";
import { deviceName, groupKey, instantUs, pickInstant, zoom as zoomState } from "./settings.ts";

const KEYS = [
  ["op", "By op"],
  ["source", "By source"],
] as const;

type Shown = { profile: OpenProfile; memory: RecordedMemory; device: Allocator };

const momentOf = ({ has_clock }: RecordedMemory, us: number) =>
  has_clock ? formatMicros(us) : `event ${formatCount(us)}`;

function UseOverTime({ profile, memory, device: chosen }: Shown) {
  const zoom = new Zoom(zoomState, memory.duration_us, memory.has_clock ? 1000 : 1);
  const nowUs = instantUs.value ?? chosen.peak_us;
  const stride = Math.max(zoom.widthUs / 200, zoom.tickUs);
  return (
    <Timeline
      title="Memory over time"
      hint="Click an instant, or drag to zoom."
      zoom={zoom}
      focusUs={nowUs}
      hasClock={memory.has_clock}
    >
      {allocatorsOf(memory.devices).map(({ id, name, peak_bytes, peak_us, failure }) => (
        <div class="timeline-lane holds" key={name}>
          <button
            type="button"
            class="timeline-label"
            aria-pressed={id === chosen.id}
            onClick={() => pickInstant(name, null)}
          >
            <b>{name}</b>
            <span class="muted">peak {formatBytes(peak_bytes)}</span>
            {failure && <span class="flag is-bad">out of memory</span>}
          </button>
          <Track
            zoom={zoom}
            rows={0}
            ask={async (view) => ({
              use: await profile.unit.ask("profile.use", { ...view, lane: id }),
            })}
            inputs={[memory]}
            peakBytes={peak_bytes}
            cursor={{ timeUs: nowUs, isFaint: id !== chosen.id }}
            {...instantControls({
              zoom,
              device: name,
              nowUs,
              spelled: momentOf(memory, nowUs),
              peakUs: peak_us,
              lastUs: memory.duration_us,
              neighbours: [nowUs - stride, nowUs + stride],
            })}
          />
        </div>
      ))}
    </Timeline>
  );
}

function Groups({
  memory,
  device,
  alive,
  by,
}: Shown & { alive: AliveAllocations; by: AllocationKey }) {
  const rows = aliveRows(alive, by);
  const [chosen, choose] = useState<string>();
  const selected = Math.max(
    rows.findIndex(({ title }) => title === chosen),
    0,
  );
  const group = alive.groups[selected];
  const isPeak = instantUs.value === null;
  const part = alive.group_count > alive.groups.length;
  return (
    <>
      <section class="stack" aria-label="Alive">
        <div class="toolbar">
          <h2>
            {formatBytes(alive.in_use)} in use on {device.name} at {isPeak && "its peak, "}
            {momentOf(memory, alive.time_us)}
          </h2>
          {!isPeak && (
            <button type="button" class="link" onClick={() => setter(instantUs)(null)}>
              Back to the peak
            </button>
          )}
          <span class="spacer" />
          <Segments label="Allocations" value={by} options={KEYS} onChange={setter(groupKey)} />
        </div>
        <div class="list-head">
          <span class="memory-size">Size</span>
          <span class="memory-share-head" />
          <span class="memory-size">Blocks</span>
          <span class="memory-name">
            Allocated by
            {part && ` (the largest ${alive.groups.length} of ${formatCount(alive.group_count)})`}
          </span>
        </div>
        {rows.length === 0 ? (
          <EmptyState>No recorded allocation is known to be alive at this instant.</EmptyState>
        ) : (
          <VirtualList
            label="Allocations alive"
            count={rows.length}
            selected={selected}
            onSelect={(row) => choose(rows[row]?.title)}
          >
            {(row) => {
              const { bytes = 0, title } = rows[row] ?? {};
              const { count, label } = alive.groups[row] ?? {};
              return (
                <>
                  <Cell class="memory-size" title={counted(bytes, "byte")}>
                    {formatBytes(bytes)}
                  </Cell>
                  <Cell class="memory-share">
                    <span
                      style={{ width: `${(100 * bytes) / Math.max(alive.in_use, bytes, 1)}%` }}
                    />
                  </Cell>
                  <Cell class="memory-size">{count && formatCount(count)}</Cell>
                  <Cell class={label ? "mono" : "muted"} title={title}>
                    {title}
                  </Cell>
                </>
              );
            }}
          </VirtualList>
        )}
      </section>
      <section class="memory-side stack" aria-label="Largest allocation">
        <div class="toolbar">
          <h2>Its largest allocation</h2>
        </div>
        {group && (
          <div class="memory-largest" tabIndex={0}>
            <p>
              {formatBytes(group.largest_bytes)} {group.shape && <code>{group.shape} </code>}at{" "}
              {momentOf(memory, group.largest_at_us)}
            </p>
            {group.stack.length > 0 ? (
              <StackList frames={group.stack} source={group.source} />
            ) : (
              <p class="muted">No stack was recorded for it.</p>
            )}
          </div>
        )}
      </section>
    </>
  );
}

function Panes(shown: Shown) {
  const { profile, memory, device } = shown;
  const key = groupKey.value || usualKeyOf(profile.summary);
  const request = { device: device.id, time_us: instantUs.value, key };
  const { value, problem } = useQuery(
    async () => ({ alive: await profile.unit.ask("profile.alive", request), by: key, device }),
    [memory, ...Object.values(request)],
  );
  return (
    <>
      <section class="memory-summary" aria-label="Summary">
        <p>
          <strong title={counted(device.peak_bytes, "byte")}>
            Peak {formatBytes(device.peak_bytes)} on {device.name}
          </strong>
          , as recorded at {momentOf(memory, device.peak_us)}.
        </p>
        <p class={device.failure ? "is-bad" : "muted"}>
          {describeAllocator(device, profile.summary).join(" ")}
        </p>
      </section>
      <ProblemNote problem={problem} />
      <div class="memory-panes is-recorded">
        <UseOverTime {...shown} />
        {value && <Groups {...shown} {...value} />}
      </div>
    </>
  );
}

export function RecordedMemoryView({ profile }: { profile: OpenProfile }) {
  const { value: memory, problem } = useQuery(
    () => (profile.isReading ? undefined : profile.unit.ask("profile.memory", {})),
    [profile.revision],
  );
  const devices = allocatorsOf(memory?.devices ?? []);
  const device = devices.find(({ name }) => name === deviceName.value) ?? devices[0];
  return (
    <div class="memory stack">
      <div class="toolbar">
        <OwnerChoice value={profile.name} />
      </div>
      <ProblemNote problem={problem} />
      {memory && device && <Panes profile={profile} memory={memory} device={device} />}
      {memory && !device && <EmptyState>{profile.name} records no allocation.</EmptyState>}
      {!memory && !problem && <Waiting>Reading the allocations</Waiting>}
    </div>
  );
}
