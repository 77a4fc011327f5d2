import { Palette } from "lucide-preact";
import { compareNames } from "../engine/joining/natural-order.ts";
import { hparamsByRun } from "../state/hparams.ts";
import { colouringHparam, givenColours, givenNames, palette } from "../state/run-looks.ts";
import { setter } from "../state/setter.ts";
import { Dropdown } from "./controls.tsx";
import { Popover } from "./popover.tsx";

const MOST_LISTED = 100;

/** A run or a group. `key` is as in run-looks.ts, and `colour` the one that it has now. */
export type Nameable = { key: string; name: string; colour: string };

/** A colour input takes only "#rrggbb", which is how a canvas spells any opaque colour. */
function asHex(colour: string): string {
  const context = colour.startsWith("#") ? null : new OffscreenCanvas(1, 1).getContext("2d");
  if (!context) return colour;
  context.fillStyle = colour;
  return context.fillStyle;
}

export function SafePaletteCheck() {
  return (
    <label>
      <input
        type="checkbox"
        checked={palette.value === "safe"}
        onChange={({ currentTarget }) => setter(palette)(currentTarget.checked ? "safe" : "usual")}
      />
      Colours safe for colour-blind readers
    </label>
  );
}

export function LookFields({ items }: { items: Nameable[] }) {
  return (
    <div class="look-fields">
      {items.slice(0, MOST_LISTED).map(({ key, name, colour }) => (
        <div key={key}>
          <input
            type="color"
            aria-label={`Colour of ${name}`}
            value={asHex(colour)}
            onChange={({ currentTarget }) => givenColours.set(key, currentTarget.value)}
          />
          <input
            class="text-box"
            aria-label={`Name of ${name}`}
            title={name}
            placeholder={name}
            spellcheck={false}
            value={givenNames.all.get(key) ?? ""}
            onInput={({ currentTarget }) => givenNames.set(key, currentTarget.value)}
          />
          {givenColours.all.has(key) && (
            <button
              type="button"
              class="link"
              aria-label={`Reset the colour of ${name}`}
              onClick={() => givenColours.set(key, "")}
            >
              Reset
            </button>
          )}
        </div>
      ))}
      {items.length > MOST_LISTED && <p class="muted">Filter the runs to reach the others.</p>}
    </div>
  );
}

function ColouringChoice() {
  const first = new Map<string, string>();
  const varied = new Set(colouringHparam.value ? [colouringHparam.value] : []);
  for (const own of hparamsByRun.value.values()) {
    for (const [name, { text }] of own) {
      if (!first.has(name)) first.set(name, text);
      else if (first.get(name) !== text) varied.add(name);
    }
  }
  if (varied.size === 0) return null;
  const options = [...varied]
    .sort(compareNames)
    .map((name) => [name, `Colour by ${name}`] as const);
  return (
    <Dropdown
      label="Colour runs"
      value={colouringHparam.value}
      options={[["", "A colour for each"], ...options]}
      onChange={setter(colouringHparam)}
    />
  );
}

function Looks({ items }: { items: () => Nameable[] }) {
  return (
    <>
      <ColouringChoice />
      <SafePaletteCheck />
      <LookFields items={items()} />
    </>
  );
}

/** Renames and recolours. `items` is asked only while the menu is open. */
export function LooksMenu({ items }: { items: () => Nameable[] }) {
  return (
    <Popover label="Names and colours" class="icon-button" face={<Palette size={15} />}>
      <Looks items={items} />
    </Popover>
  );
}
