import type { Signal } from "@preact/signals";
import { Check, ChevronDown, Copy, type LucideIcon, Search } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Problem } from "#api";
import { describeProblem } from "../engine/problem.ts";
import { isRefusedPattern, matcherOf } from "../state/patterns.ts";
import { closePopover, Popover } from "./popover.tsx";
import { useHotkeys } from "./use-hotkeys.ts";
import { Cell, VirtualList } from "./virtual-list.tsx";
import "./controls.css";

type IconButtonProps = {
  icon: LucideIcon;
  label: string;
  onClick: () => void;
  disabled?: boolean;
  tabIndex?: number;
};

export function IconButton({ icon: Icon, label, ...rest }: IconButtonProps) {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} {...rest}>
      <Icon size={15} />
    </button>
  );
}

/** A page on plain HTTP, as a launcher's may be, has no `navigator.clipboard`. */
async function copyText(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const wasCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!wasCopied) throw new Error("The browser did not allow copying.");
}

export function CopyButton({ label, text }: { label: string; text: () => string }) {
  const [outcome, setOutcome] = useState<string | null>(null);
  async function copy() {
    try {
      await copyText(text());
      setOutcome("Copied");
    } catch {
      setOutcome("The browser did not allow copying");
    }
    setTimeout(() => setOutcome(null), 1500);
  }
  return (
    <IconButton
      icon={outcome === "Copied" ? Check : Copy}
      label={outcome ?? label}
      onClick={copy}
    />
  );
}

const REFUSED_PATTERN =
  "As a regular expression this could take very long. Shorten it, or leave out back references and lookarounds.";

type SearchProps = {
  label: string;
  value: string;
  onChange: (value: string) => void;
  hasHotkey?: boolean;
  /** The value is matched by `matcherOf()`. */
  takesPattern?: boolean;
};

export function SearchBox({ label, value, onChange, hasHotkey, takesPattern }: SearchProps) {
  const input = useRef<HTMLInputElement>(null);
  useHotkeys(hasHotkey ? { "/": () => input.current?.select() } : {});
  return (
    <label class="search-box">
      <Search size={13} />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      {takesPattern && isRefusedPattern(value) && (
        <span class="as-text" role="status" title={REFUSED_PATTERN}>
          as plain text
        </span>
      )}
    </label>
  );
}

type ChoiceProps<T> = {
  label: string;
  value: T;
  options: readonly (readonly [T, string])[];
  onChange: (value: T) => void;
};

/** A browser builds every option of a `<select>`, and nobody finds one among more than this. */
const MOST_OPTIONS = 300;

function SearchedOptions<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  const [search, setSearch] = useState("");
  const listed = useMemo(() => {
    const matches = matcherOf(search);
    return options.filter(([, text]) => matches(text));
  }, [options, search]);
  const [marked, setMarked] = useState(value);
  const place = listed.findIndex(([option]) => option === marked);
  function choose(from: Element, option: (typeof listed)[number] | undefined) {
    if (!option) return;
    closePopover(from);
    onChange(option[0]);
  }
  return (
    <div
      class="searched-options stack"
      role="none"
      onKeyDown={(event) => {
        if (event.key !== "Enter") return;
        event.preventDefault(); // It would press the button that gets the focus back.
        choose(event.currentTarget, listed[Math.max(place, 0)]);
      }}
    >
      <SearchBox label="Search" takesPattern value={search} onChange={setSearch} />
      <VirtualList
        label={label}
        count={listed.length}
        selected={place < 0 ? null : place}
        onSelect={(row) => setMarked((listed[row] ?? [value])[0])}
      >
        {(row) => (
          <Cell
            title={listed[row]?.[1]}
            onClick={(event) => choose(event.currentTarget, listed[row])}
          >
            {listed[row]?.[1]}
          </Cell>
        )}
      </VirtualList>
    </div>
  );
}

export function Dropdown<T>(props: ChoiceProps<T>) {
  const { label, value, options, onChange } = props;
  if (options.length > MOST_OPTIONS) {
    const chosen = options.find(([option]) => option === value)?.[1];
    const face = (
      <>
        <span class="clipped">{chosen}</span>
        <ChevronDown size={13} />
      </>
    );
    return (
      <Popover label={`${label}: ${chosen}`} class="button long-choice" face={face}>
        <SearchedOptions {...props} />
      </Popover>
    );
  }
  return (
    <select
      aria-label={label}
      title={label}
      value={options.findIndex(([option]) => option === value)}
      onChange={(event) => {
        const chosen = options[event.currentTarget.selectedIndex];
        if (chosen) onChange(chosen[0]);
      }}
    >
      {options.map(([, text], i) => (
        <option key={i} value={i}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Segments<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([option, text]) => (
        <button
          type="button"
          key={option}
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}

/** Begins a toolbar: what the view shows, which is a choice only if there are several. */
export function Subject<T>(props: ChoiceProps<T>) {
  const [only, another] = props.options;
  return (
    <div class="subject">
      {another ? (
        <Dropdown {...props} />
      ) : (
        <h2 class="clipped" title={only?.[1]}>
          {only?.[1]}
        </h2>
      )}
    </div>
  );
}

type ToggleProps = { state: Signal<boolean>; title: string; children: ComponentChildren };

export function Toggle({ state, title, children }: ToggleProps) {
  const flip = () => {
    state.value = !state.value;
  };
  return (
    <button type="button" class="button" title={title} aria-pressed={state.value} onClick={flip}>
      {children}
    </button>
  );
}

export function CodeBlock({ code }: { code: string }) {
  return (
    <div class="code-block">
      <pre>{code}</pre>
      <CopyButton label="Copy the code" text={() => code} />
    </div>
  );
}

/** Says why there is nothing to show, and offers what to do about it. */
export function EmptyState({ children }: { children: ComponentChildren }) {
  return <div class="empty-state">{children}</div>;
}

/** Stands in for a view's content until that has been worked out. */
export function Waiting({ children }: { children: string }) {
  return (
    <EmptyState>
      <p role="status">{children}…</p>
    </EmptyState>
  );
}

export function ProblemNote({ problem }: { problem: Problem | undefined }) {
  return problem ? (
    <p class="problem-note" role="alert">
      {describeProblem(problem)}
    </p>
  ) : null;
}

/** Labels and values. Entries without a value are left out. */
export function Facts({ entries }: { entries: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(entries).map(
        ([label, value]) =>
          (value || value === 0) && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
