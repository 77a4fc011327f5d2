import { ChevronLeft, ChevronRight } from "lucide-preact";
import { formatCount } from "../../engine/format.ts";
import { IconButton } from "../controls.tsx";
import "./steps.css";

type Props = {
  /** What is counted, such as "write" or "images". */
  what: string;
  first: number;
  /** How many make a page. */
  size?: number;
  total: number;
  onChange: (first: number) => void;
};

/** "‹ images 7–12 of 64 ›", or nothing if one page holds all. It goes round at either end. */
export function Pager({ what, first, size = 1, total, onChange }: Props) {
  if (total <= size) return null;
  const last = Math.min(first + size, total);
  const shown = formatCount(first + 1) + (last > first + 1 ? `–${formatCount(last)}` : "");
  const lastPage = Math.floor((total - 1) / size) * size;
  return (
    <span class="pager muted">
      <IconButton
        icon={ChevronLeft}
        label={`Previous ${what}`}
        onClick={() => onChange(first > 0 ? Math.max(first - size, 0) : lastPage)}
      />
      {`${what} ${shown} of ${formatCount(total)}`}
      <IconButton
        icon={ChevronRight}
        label={`Next ${what}`}
        onClick={() => onChange(last < total ? last : 0)}
      />
    </span>
  );
}
