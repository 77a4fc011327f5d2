// The files that plugins keep in RUN/plugins/NAME/.
import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Problem } from "#api";
import { baseName, counted } from "../../engine/format.ts";
import { compareNames } from "../../engine/joining/natural-order.ts";
import { problemOf } from "../../engine/problem.ts";
import type { OpenRun } from "../../state/units.ts";
import { IconButton, ProblemNote } from "../../widgets/controls.tsx";
import { download } from "../../widgets/download.ts";

const ASSETS_AT_A_TIME = 100;

const folderOf = ({ part: { name } }: OpenRun) => (name === "." ? "plugins/" : `${name}/plugins/`);

/** As "NAME/FILE", however deep the file lies. Those that a running job adds are among them. */
export function assetsOf(run: OpenRun): string[] {
  const folder = folderOf(run);
  return run.paths
    .filter((path) => path.startsWith(folder))
    .map((path) => path.slice(folder.length))
    .filter((asset) => asset.includes("/") && !asset.endsWith("/"))
    .sort(compareNames);
}

export function AssetList({ run, assets }: { run: OpenRun; assets: string[] }) {
  const [limit, setLimit] = useState(ASSETS_AT_A_TIME);
  const [problem, setProblem] = useState<Problem | undefined>(undefined);

  async function save(asset: string) {
    const path = folderOf(run) + asset;
    try {
      // Without its own type, a file such as a page is never shown in place of being saved.
      const content = new Blob([await run.files.read(path)], { type: "application/octet-stream" });
      download(content, baseName(asset));
      setProblem(undefined);
    } catch (error) {
      setProblem(problemOf(error, path));
    }
  }

  return (
    <>
      <ProblemNote problem={problem} />
      <ul class="run-assets" aria-label="Plugin assets">
        {assets.slice(0, limit).map((asset) => (
          <li key={asset}>
            <span class="mono">{asset}</span>
            <IconButton icon={Download} label={`Save ${asset}`} onClick={() => save(asset)} />
          </li>
        ))}
      </ul>
      {assets.length > limit && (
        <button type="button" class="link" onClick={() => setLimit(limit * 2)}>
          Show more ({counted(assets.length - limit, "file")} left)
        </button>
      )}
    </>
  );
}
