import type { Signal } from "@preact/signals";
import type { EmbeddingFacts } from "#api";
import { setter } from "../../state/setter.ts";
import { Dropdown, Segments } from "../../widgets/controls.tsx";
import * as settings from "./settings.ts";
import type { Labels } from "./use-labels.ts";

export const formatVariance = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** The components that are drawn, counted from 0. There are fewer where the points lack them. */
export function shownComponents({ shares }: EmbeddingFacts): number[] {
  const wanted = settings.axes.value.slice(0, settings.space.value === "2d" ? 2 : 3);
  const fits = wanted.every((number) => number <= shares.length);
  return wanted.map((number, axis) => (fits ? number - 1 : axis)).slice(0, shares.length);
}

function Switch({ label, hint, of }: { label: string; hint: string; of: Signal<boolean> }) {
  return (
    <button
      type="button"
      class="button"
      title={hint}
      aria-pressed={of.value}
      onClick={() => setter(of)(!of.value)}
    >
      {label}
    </button>
  );
}

export function ProjectionControls({ facts, labels }: { facts: EmbeddingFacts; labels: Labels }) {
  const { axes, space, colourColumn, nameColumn, NO_COLUMN } = settings;
  const { columns, sprites } = labels;
  const columnsAs = (verb: string) => columns.map((name) => [name, `${verb} by ${name}`] as const);
  return (
    <div class="toolbar">
      <Segments
        label="Projection"
        value={space.value}
        options={[
          ["2d", "2-D"],
          ["3d", "3-D"],
        ]}
        onChange={setter(space)}
      />
      {shownComponents(facts).map((component, axis) => (
        <Dropdown
          key={axis}
          label={`Component along ${"xyz"[axis]}`}
          value={component}
          options={facts.shares.map((share, i) => [i, `PC ${i + 1} · ${formatVariance(share)}`])}
          onChange={(i) => setter(axes)(axes.value.with(axis, i + 1))}
        />
      ))}
      <Switch
        label="Unit length"
        hint="Scale each point to length 1 first"
        of={settings.normalises}
      />
      <span class="spacer" />
      {columns.length > 0 && (
        <Dropdown
          label="Colour by"
          value={labels.colourBy}
          options={[[NO_COLUMN, "One colour"], ...columnsAs("Colour")]}
          onChange={setter(colourColumn)}
        />
      )}
      {columns.length > 1 && (
        <Dropdown
          label="Label by"
          value={labels.nameBy}
          options={columnsAs("Label")}
          onChange={setter(nameColumn)}
        />
      )}
      {columns.length > 0 && !(sprites && settings.showsSprites.value) && (
        <Switch label="Labels" hint="Name as many points as have room" of={settings.showsNames} />
      )}
      {sprites && (
        <Switch
          label="Pictures"
          hint="Show as many pictures as have room"
          of={settings.showsSprites}
        />
      )}
    </div>
  );
}
