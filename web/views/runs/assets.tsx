// The files that plugins keep in RUN/plugins/NAME/.
import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Problem } from "#api";
import { baseName, counted } from "../../engine/format.ts";
import { compareNames } from "../../engine/joining/natural-order.ts";
import { problemOf } from "../../engine/problem.ts";
import type { OpenTraining } from "../../state/units.ts";
import { IconButton, ProblemNote } from "../../widgets/controls.tsx";
import { download } from "../../widgets/download.ts";

const ASSETS_AT_A_TIME = 100;

/** `name` is "NAME/FILE", however deep the file lies, after its folder if that is a sub-folder. */
type Asset = { name: string; path: string };

/** Those that a running job adds are among them. */
export function assetsOf({ parts, source, summary, paths }: OpenTraining): Asset[] {
  const inside = (folder: string) => (folder === "." ? "" : `${folder}/`);
  const logs = parts.flatMap(({ part }) => part.logs.flatMap((i) => source.summary.logs[i] ?? []));
  const root = inside(summary.split_from ?? summary.name);
  return logs
    .flatMap((log) => {
      if (log.is_text) return [];
      const folder = `${inside(log.name)}plugins/`;
      const prefix = inside(log.name).slice(root.length);
      return paths
        .filter((path) => path.startsWith(folder) && /\/.*[^/]$/s.test(path.slice(folder.length)))
        .map((path) => ({ name: prefix + path.slice(folder.length), path }));
    })
    .sort((a, b) => compareNames(a.name, b.name));
}

export function AssetList({ training, assets }: { training: OpenTraining; assets: Asset[] }) {
  const [limit, setLimit] = useState(ASSETS_AT_A_TIME);
  const [problem, setProblem] = useState<Problem | undefined>(undefined);

  async function save({ path }: Asset) {
    try {
      // Without its own type, a file such as a page is never shown in place of being saved.
      const content = new Blob([await training.files.read(path)], {
        type: "application/octet-stream",
      });
      download(content, baseName(path));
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
          <li key={asset.path}>
            <span class="mono">{asset.name}</span>
            <IconButton icon={Download} label={`Save ${asset.name}`} onClick={() => save(asset)} />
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
