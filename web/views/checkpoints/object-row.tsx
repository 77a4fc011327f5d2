import { ChevronDown, ChevronRight } from "lucide-preact";
import type { TreeRow } from "#api";
import { formatBytes, formatCount, formatShape } from "../../engine/format.ts";
import { Cell } from "../../widgets/virtual-list.tsx";

const INDENT_PX = 14;
const DEEPEST_INDENT = 14;

export const ROOT_NAME = "(root)";

function noteOf({ kind, note, name, id }: TreeRow): string {
  if (kind === "link") return `→ ${note || ROOT_NAME}`;
  if (kind === "slot") return note && `of ${note}`;
  // TensorFlow's name for a variable that was given none says nothing.
  return note === name || note === "Variable" || note === id ? "" : note;
}

type Props = { row: TreeRow; allBytes: number; onToggle: () => void };

function Figures({ row: { dtype, shape, totals }, allBytes }: Omit<Props, "onToggle">) {
  const share = (bytes: number) => ({ width: `${(bytes / Math.max(allBytes, 1)) * 100}%` });
  const form = shape ? `${dtype} ${formatShape(shape)}` : undefined;
  return (
    <>
      <Cell class="object-form mono muted" title={form}>
        {form}
      </Cell>
      <Cell class="object-count">{totals.parameters > 0 && formatCount(totals.parameters)}</Cell>
      <Cell class="object-size">{totals.tensors > 0 && formatBytes(totals.bytes)}</Cell>
      <span class="object-share" aria-hidden="true">
        <i style={share(totals.bytes - totals.slot_bytes)} />
        <i class="is-slot" style={share(totals.slot_bytes)} />
      </span>
    </>
  );
}

export function ObjectRow({ row, allBytes, onToggle }: Props) {
  const { name, kind, depth, is_open, is_shared, totals } = row;
  const Chevron = is_open ? ChevronDown : ChevronRight;
  const note = noteOf(row);
  return (
    <>
      <Cell class="object-name" title={[name, note].filter(Boolean).join(" ")}>
        <span
          class="object-indent"
          style={{ width: `${Math.min(depth, DEEPEST_INDENT) * INDENT_PX + 18}px` }}
        >
          {is_open !== null && (
            <button
              type="button"
              tabIndex={-1}
              aria-label={`${is_open ? "Fold" : "Unfold"} ${name || ROOT_NAME}`}
              aria-expanded={is_open}
              onMouseDown={(event) => {
                event.preventDefault();
                event.currentTarget.closest<HTMLElement>("[role=grid]")?.focus();
              }}
              onClick={(event) => {
                event.stopPropagation();
                onToggle();
              }}
            >
              <Chevron size={14} />
            </button>
          )}
        </span>
        <span class={`mono clipped ${kind === "link" ? "muted" : ""}`}>
          {depth === 0 ? ROOT_NAME : name}
        </span>
        {kind === "slot" && <span class="flag">slot</span>}
        {is_shared && depth > 0 && kind !== "slot" && <span class="flag">shared</span>}
        {totals.unreadable > 0 && (
          <span class="flag is-bad">
            {totals.tensors > 1 && `${formatCount(totals.unreadable)} `}unreadable
          </span>
        )}
        {note && <span class="object-note muted clipped">{note}</span>}
      </Cell>
      {kind !== "link" && <Figures row={row} allBytes={allBytes} />}
    </>
  );
}
