import type { TimeSplit } from "#api";
import { formatMicros } from "../../engine/memory.ts";
import { formatShare, PART_TITLES } from "../../engine/profile-wording.ts";
import { PARTS, totalOf } from "../../engine/step-parts.ts";

type Parts = Pick<TimeSplit, "parts_us">;

function partsIn(split: Parts) {
  const all = totalOf(split);
  return PARTS.map((part, i) => ({ part, us: split.parts_us[i] ?? 0 }))
    .filter(({ us }) => us > 0)
    .map((one) => ({ ...one, title: PART_TITLES[one.part], share: one.us / all }));
}

/** It is full at `fullUs`, or at its own length if that is more. */
export function SplitBar({ split, fullUs = 0 }: { split: Parts; fullUs?: number }) {
  const parts = partsIn(split);
  const label = parts.map(({ title, us }) => `${title} ${formatMicros(us)}`).join(", ");
  const full = Math.max(fullUs, totalOf(split));
  return (
    <span class="profile-bar" role="img" aria-label={label || "No time"} title={label}>
      {parts.map(({ part, us }) => (
        <span
          key={part}
          style={{ width: `${(100 * us) / full}%`, background: `var(--part-${part})` }}
        />
      ))}
    </span>
  );
}

export const Swatch = ({ part }: { part: string }) => (
  <span class="swatch" style={{ background: `var(--part-${part})` }} />
);

/** With the legend that the other bars and the timeline share. Of several `steps` it gives the mean. */
export function LabelledSplit({ split, steps = 0 }: { split: Parts; steps?: number }) {
  return (
    <div class="profile-split">
      <SplitBar split={split} />
      <ul>
        {partsIn(split).map(({ part, title, us, share }) => (
          <li key={part}>
            <Swatch part={part} /> {title} {formatShare(share)}{" "}
            <span class="muted">
              {steps > 1 ? `${formatMicros(us / steps)} a step` : formatMicros(us)}
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}
