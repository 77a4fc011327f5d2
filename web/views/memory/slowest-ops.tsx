import { formatMicros, shortDevice } from "../../engine/memory.ts";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { OpLink } from "./op-link.tsx";
import { deviceName, instantUs, pickInstant, type Shown, zoomOf } from "./settings.ts";

export function SlowestOps({ shown }: { shown: Shown }) {
  const { step } = shown;
  const places = step.slowest.map((op) => ({
    device: step.devices[op.device]?.name ?? "",
    timeUs: op.start_us + Math.floor(op.duration_us / 2),
  }));
  const selected = places.findIndex(
    ({ device, timeUs }) => device === deviceName.value && timeUs === instantUs.value,
  );

  function select(row: number) {
    const place = places[row];
    if (!place) return;
    pickInstant(place.device, place.timeUs);
    const zoom = zoomOf(step);
    zoom.to(zoom.widthUs, place.timeUs);
  }

  return (
    <section class="memory-side stack" aria-label="Slowest ops">
      <div class="toolbar">
        <h2>Slowest ops{step.estimate && <span class="muted"> (simulated)</span>}</h2>
      </div>
      <VirtualList
        label="Slowest ops"
        count={step.slowest.length}
        selected={selected < 0 ? null : selected}
        onSelect={select}
      >
        {(row) => {
          const op = step.slowest[row];
          return (
            op && (
              <>
                <Cell class="memory-size">{formatMicros(op.duration_us)}</Cell>
                <Cell
                  class="memory-name"
                  title={`${op.type} on ${shortDevice(places[row]?.device ?? "")}`}
                >
                  <OpLink shown={shown} op={op} />
                </Cell>
              </>
            )
          );
        }}
      </VirtualList>
    </section>
  );
}
