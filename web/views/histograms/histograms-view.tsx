import { ZoomOut } from "lucide-preact";
import { formatCount } from "../../engine/format.ts";
import { setter } from "../../state/setter.ts";
import { shownTags } from "../../state/tag-groups.ts";
import { Segments, Toggle } from "../../widgets/controls.tsx";
import { Dashboard } from "../../widgets/dashboard.tsx";
import { hasSeveralRuns, TileCard } from "../../widgets/steps/run-tiles.tsx";
import { HistogramTile } from "./histogram-tile.tsx";
import { isClipped, mode, zoom } from "./settings.ts";
import "./histograms.css";

const MODES = [
  ["ridges", "Ridges"],
  ["heat", "Heat map"],
  ["bands", "Percentiles"],
] as const;

const tags = shownTags((tag) => tag.plugin === "histograms");

function Controls() {
  return (
    <>
      <Segments label="Display" value={mode.value} options={MODES} onChange={setter(mode)} />
      <Toggle state={isClipped} title="Fit the axis to the bulk of the values at a typical step">
        Clip outliers
      </Toggle>
      {zoom.value && (
        <button
          type="button"
          class="button"
          title="Show all steps"
          onClick={() => {
            zoom.value = null;
          }}
        >
          <ZoomOut size={13} />
          {`Steps ${formatCount(zoom.value.from)} to ${formatCount(zoom.value.to)}`}
        </button>
      )}
      {mode.value === "bands" && (
        <span class="muted clipped spacer">
          Bands: min, 7%, 16%, 31%, median, 69%, 84%, 93%, max
        </span>
      )}
    </>
  );
}

export function HistogramsView() {
  return (
    <Dashboard
      what="histograms"
      tags={tags.value}
      controls={<Controls />}
      isWide={hasSeveralRuns(tags.value)}
    >
      {(tag) => <TileCard tag={tag}>{(source) => <HistogramTile source={source} />}</TileCard>}
    </Dashboard>
  );
}
