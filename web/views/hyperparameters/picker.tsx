import { ChevronDown } from "lucide-preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../engine/format.ts";
import { matcherOf } from "../../state/patterns.ts";
import { SearchBox } from "../../widgets/controls.tsx";
import { Popover } from "../../widgets/popover.tsx";

const MOST_LISTED = 300;

type Props = {
  /** A plural, such as "Metrics". */
  label: string;
  /** Keys with their texts. */
  options: readonly (readonly [string, string])[];
  chosen: readonly string[];
  /** With keys in the order in which they were ticked, or null for the default. */
  onChange: (chosen: string[] | null) => void;
};

function Options({ label, options, chosen, onChange }: Props) {
  const [filter, setFilter] = useState("");
  // What was ticked on opening comes first, and nothing moves under the pointer afterwards.
  const [leading] = useState(new Set(chosen));
  const matches = matcherOf(filter);
  const listed = options
    .filter(([, text]) => matches(text))
    .sort(([a], [b]) => Number(leading.has(b)) - Number(leading.has(a)));
  const toggle = (key: string) =>
    onChange(chosen.includes(key) ? chosen.filter((other) => other !== key) : [...chosen, key]);
  return (
    <>
      <div class="hp-picker-bar">
        <SearchBox
          label={`Filter ${label.toLowerCase()}`}
          takesPattern
          value={filter}
          onChange={setFilter}
        />
        <button type="button" class="link" onClick={() => onChange([])}>
          None
        </button>
        <button type="button" class="link" onClick={() => onChange(null)}>
          Default
        </button>
      </div>
      <div class="hp-options">
        {listed.slice(0, MOST_LISTED).map(([key, text]) => (
          <label key={key} class="hp-switch" title={text}>
            <input type="checkbox" checked={chosen.includes(key)} onChange={() => toggle(key)} />
            <span class="clipped">{text}</span>
          </label>
        ))}
        {listed.length === 0 && <p class="muted">Nothing matches.</p>}
        {listed.length > MOST_LISTED && (
          <p class="muted">Type to find the other {formatCount(listed.length - MOST_LISTED)}.</p>
        )}
      </div>
    </>
  );
}

/** A toolbar button that chooses some of many. */
export function Picker(props: Props) {
  const { label, chosen, options } = props;
  const face = (
    <>
      {label}
      <span class="muted">{`${formatCount(chosen.length)} of ${formatCount(options.length)}`}</span>
      <ChevronDown size={13} />
    </>
  );
  return (
    <Popover label={`Choose ${label.toLowerCase()}`} face={face} hasWords>
      <Options {...props} />
    </Popover>
  );
}
