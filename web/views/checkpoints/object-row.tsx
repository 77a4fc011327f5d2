import { ChevronDown, ChevronRight } from "lucide-preact";
import type { TensorFinding, TreeRow } from "#api";
import { formatBytes, formatCount, formatShape } from "../../engine/format.ts";
import { Cell } from "../../widgets/virtual-list.tsx";
import { toneOfVerdict } from "./health-series.tsx";

const INDENT_PX = 14;
const DEEPEST_INDENT = 14;

export const ROOT_NAME = "(root)";

function noteOf({ kind, note, name, id, tied_to }: TreeRow): string {
  if (tied_to !== null) return `tied to ${tied_to}`;
  if (kind === "link") return `→ ${note || ROOT_NAME}`;
  if (kind === "slot") return note && `of ${note}`;
  // TensorFlow's name for a variable that was given none says nothing.
  return note === name || note === "Variable" || note === id ? "" : note;
}

/** `marked` are the tensors that a scan found bad or could not check. */
type Props = { row: TreeRow; allBytes: number; marked: TensorFinding[]; onToggle: () => void };

const MARKS = {
  bad_checksum: "bad checksum",
  nan: "NaN",
  inf: "Inf",
  unchecked: "not checked",
} as const;

/** What the scan found in the row's tensor, and in how many under it. */
function Marks({ row: { item, end, totals }, marked }: Pick<Props, "row" | "marked">) {
  const own = marked.filter((tensor) => tensor.item >= item && tensor.item < end);
  const flags = (Object.keys(MARKS) as (keyof typeof MARKS)[]).map((verdict) => {
    const found = own.filter(({ status }) => status === verdict);
    if (found.length === 0) return null;
    const isOwn = totals.tensors === 1 || (found.length === 1 && found[0]?.item === item);
    return (
      <span key={verdict} class={`flag ${toneOfVerdict(verdict)}`}>
        {MARKS[verdict]}
        {!isOwn && ` in ${formatCount(found.length)}`}
      </span>
    );
  });
  return <>{flags}</>;
}

function Figures({
  row: { dtype, shape, totals, tied_to },
  allBytes,
}: Pick<Props, "row" | "allBytes">) {
  const share = (bytes: number) => ({ width: `${(bytes / Math.max(allBytes, 1)) * 100}%` });
  const form = shape ? `${dtype} ${formatShape(shape)}` : undefined;
  return (
    <>
      <Cell class="object-form mono muted" title={form}>
        {form}
      </Cell>
      <Cell class="object-count">{totals.parameters > 0 && formatCount(totals.parameters)}</Cell>
      <Cell class="object-size">
        {totals.tensors > 0 && tied_to === null && formatBytes(totals.bytes)}
      </Cell>
      <span class="object-share" aria-hidden="true">
        <i style={share(totals.bytes - totals.slot_bytes)} />
        <i class="is-slot" style={share(totals.slot_bytes)} />
      </span>
    </>
  );
}

export function ObjectRow({ row, allBytes, marked, onToggle }: Props) {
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
        <Marks row={row} marked={marked} />
        {note && <span class="object-note muted clipped">{note}</span>}
      </Cell>
      {kind !== "link" && <Figures row={row} allBytes={allBytes} />}
    </>
  );
}
