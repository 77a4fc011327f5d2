import type { AliveTensor, Instant } from "#api";
import { formatBytes, formatCount, formatShape } from "../../engine/format.ts";
import { formatMicros, shortDevice } from "../../engine/memory.ts";
import { setter } from "../../state/setter.ts";
import { EmptyState, Segments } from "../../widgets/controls.tsx";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { OpLink } from "./op-link.tsx";
import { instantUs, listKind, type Shown, scope } from "./settings.ts";

const KINDS = [
  ["alive", "All alive"],
  ["idle", "To swap or recompute"],
] as const;

function TensorCells({ shown, tensor }: { shown: Shown; tensor: AliveTensor }) {
  const { producer, keeper, bytes, dtype, shape, idle_us } = tensor;
  const extents = shape?.map((extent) => (extent < 0 ? "?" : extent));
  const type = `${dtype} ${extents ? formatShape(extents) : "unknown shape"}`;
  return (
    <>
      {shape === null && bytes === 0 ? (
        <Cell class="memory-size muted" title="Its size is unknown, and counts as nothing">
          unknown
        </Cell>
      ) : (
        <Cell class="memory-size" title={`${formatCount(bytes)} bytes`}>
          {formatBytes(bytes)}
        </Cell>
      )}
      <Cell class="memory-name">
        <OpLink shown={shown} op={producer} suffix={`:${tensor.slot}`} />
      </Cell>
      <Cell class="memory-type mono" title={type}>
        {type}
      </Cell>
      <Cell class="memory-producer muted" title={producer.type}>
        {producer.type}
      </Cell>
      <Cell class="memory-keeper">
        {keeper ? <OpLink shown={shown} op={keeper} /> : <span class="muted">no consumer</span>}
      </Cell>
      <Cell class="memory-size">{idle_us > 0 && formatMicros(idle_us)}</Cell>
    </>
  );
}

type Props = { shown: Shown; device: number; instant: Instant; onFirstRow: (row: number) => void };

export function AliveList({ shown, device, instant, onFirstRow }: Props) {
  const { name = "", peak_us } = shown.step.devices[device] ?? {};
  const isPeak = instant.time_us === peak_us;
  const isIdle = listKind.value === "idle";
  const where = scope.value ? ` in ${scope.value}` : "";
  return (
    <section class="memory-alive stack" aria-label="Alive">
      <div class="toolbar">
        <h2>
          {formatBytes(instant.bytes)} alive on {shortDevice(name)} at {isPeak && "its peak, "}
          {formatMicros(instant.time_us)}
        </h2>
        {!isPeak && (
          <button type="button" class="link" onClick={() => setter(instantUs)(null)}>
            Back to the peak
          </button>
        )}
        <span class="memory-during muted">
          {instant.running && (
            <>
              during <OpLink shown={shown} op={instant.running} />
            </>
          )}
        </span>
        <Segments
          label="Tensors"
          value={listKind.value}
          options={KINDS}
          onChange={setter(listKind)}
        />
      </div>
      <div class="list-head">
        <span class="memory-size">Size</span>
        <span class="memory-name">
          {formatCount(instant.listed)} {isIdle ? "idle, by size × idle time" : "alive, by size"}
          {where}
        </span>
        <span class="memory-type">Shape</span>
        <span class="memory-producer">Producer</span>
        <span class="memory-keeper">Kept alive for</span>
        <span class="memory-size" title="From its use before this instant to its next one">
          Idle
        </span>
      </div>
      {instant.listed === 0 ? (
        <EmptyState>
          {isIdle
            ? `No large tensor${where} is waiting between two uses`
            : `No tensor${where} is alive`}{" "}
          at this instant.
        </EmptyState>
      ) : (
        <VirtualList label="Tensors alive" count={instant.listed} onRange={onFirstRow}>
          {(row) => {
            const tensor = instant.tensors[row - instant.skipped];
            return tensor && <TensorCells shown={shown} tensor={tensor} />;
          }}
        </VirtualList>
      )}
    </section>
  );
}
