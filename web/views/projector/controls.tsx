import type { EmbeddingFacts } from "#api";
import { setter } from "../../state/setter.ts";
import { Dropdown, Segments, Toggle } from "../../widgets/controls.tsx";
import * as settings from "./settings.ts";
import type { Labels } from "./use-labels.ts";

export const formatVariance = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** The components that are drawn, counted from 0. There are fewer where the points lack them. */
export function shownComponents({ shares }: EmbeddingFacts): number[] {
  const wanted = settings.axes.value.slice(0, settings.space.value === "2d" ? 2 : 3);
  const fits = wanted.every((number) => number <= shares.length);
  return wanted.map((number, axis) => (fits ? number - 1 : axis)).slice(0, shares.length);
}

export const METHOD_NAMES = { pca: "PCA", umap: "UMAP", tsne: "t-SNE" } as const;

function MethodControls({ facts }: { facts: EmbeddingFacts }) {
  const { axes, method, neighbourCounts, NEIGHBOUR_COUNTS } = settings;
  if (method.value !== "pca") {
    const label = method.value === "umap" ? "Neighbours" : "Perplexity";
    const count = neighbourCounts[method.value];
    return (
      <Dropdown
        label={label}
        value={count.value}
        options={NEIGHBOUR_COUNTS.map((choice) => [choice, `${label}: ${choice}`])}
        onChange={setter(count)}
      />
    );
  }
  return shownComponents(facts).map((component, axis) => (
    <Dropdown
      key={axis}
      label={`Component along ${"xyz"[axis]}`}
      value={component}
      options={facts.shares.map((share, i) => [i, `PC ${i + 1} · ${formatVariance(share)}`])}
      onChange={(i) => setter(axes)(axes.value.with(axis, i + 1))}
    />
  ));
}

export function ProjectionControls({ facts, labels }: { facts: EmbeddingFacts; labels: Labels }) {
  const { method, space, colourColumn, nameColumn, NO_COLUMN } = settings;
  const { columns, sprites } = labels;
  const columnsAs = (verb: string) => columns.map((name) => [name, `${verb}: ${name}`] as const);
  return (
    <div class="toolbar">
      <Segments
        label="Method"
        value={method.value}
        options={(["pca", "umap", "tsne"] as const).map((name) => [name, METHOD_NAMES[name]])}
        onChange={setter(method)}
      />
      <Segments
        label="Projection"
        value={space.value}
        options={[
          ["2d", "2-D"],
          ["3d", "3-D"],
        ]}
        onChange={setter(space)}
      />
      <MethodControls facts={facts} />
      <Toggle state={settings.normalises} title="Scale each point to length 1 first">
        Unit length
      </Toggle>
      <span class="spacer" />
      {columns.length > 0 && (
        <Dropdown
          label="Colour by"
          value={labels.colourBy}
          options={[[NO_COLUMN, "Colour: none"], ...columnsAs("Colour")]}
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
        <Toggle state={settings.showsNames} title="Name as many points as have room">
          Labels
        </Toggle>
      )}
      {sprites && (
        <Toggle state={settings.showsSprites} title="Show as many pictures as have room">
          Pictures
        </Toggle>
      )}
    </div>
  );
}
