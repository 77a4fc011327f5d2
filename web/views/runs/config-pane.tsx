import { useMemo, useState } from "preact/hooks";
import type { ConfigEntry } from "#api";
import { baseName, counted, formatCount } from "../../engine/format.ts";
import { configOfTraining } from "../../state/hparams.ts";
import { setter } from "../../state/setter.ts";
import { type OpenTraining, trainings } from "../../state/units.ts";
import { Dropdown, EmptyState, ProblemNote, SearchBox, Waiting } from "../../widgets/controls.tsx";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { comparedChoice, comparedTraining, configSearch } from "./choice.ts";
import { type ConfigRow, configRows, labelOf, matchesSearch } from "./config-rows.ts";

/** A file goes by its name, and a tag by the part that tells it from the others. */
function shortSource({ source }: ConfigEntry): string {
  if (source.endsWith(".hydra/config.yaml")) return "Hydra";
  if (source.startsWith("_hparams_/")) return "hparams plugin";
  return source.endsWith("/text_summary") ? source.replace("/text_", " ") : baseName(source);
}

function CompareChoice({ training }: { training: OpenTraining }) {
  const others = trainings.value.filter((one) => one !== training && one.summary.config_version);
  if (others.length === 0) return null;
  const compared = comparedTraining.value?.name ?? "";
  return (
    <Dropdown
      label="Compare with"
      value={compared}
      options={[
        ["", compared ? "No comparison" : "Compare with…"],
        ...others.map(({ name }) => [name, name] as const),
      ]}
      onChange={setter(comparedChoice)}
    />
  );
}

function RowCells({ row: { key, entries } }: { row: ConfigRow }) {
  const [only, other] = entries;
  return (
    <>
      <Cell class="config-key" title={key}>
        {key}
      </Cell>
      {entries.map((entry, i) => (
        <Cell
          key={i}
          class={`config-value ${entry && !entry.is_secret ? "" : "muted"}`}
          title={entry ? `From ${entry.source}` : "Not set"}
        >
          {entry ? labelOf(entry).slice(0, 200) : "–"}
        </Cell>
      ))}
      {only && !other && entries.length === 1 && (
        <Cell class="config-source muted" title={only.source}>
          {shortSource(only)}
        </Cell>
      )}
    </>
  );
}

/** The whole of a value, which its row may cut short. */
function RowDetail({ row, names }: { row: ConfigRow; names: string[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled by the keys.
    <section class="config-detail" aria-label="Selected setting" tabIndex={0}>
      <b>{row.key}</b>
      {row.entries.map((entry, i) => (
        <p key={i}>
          {names.length > 1 && <span class="muted">{names[i]}: </span>}
          <span class="mono">{entry && labelOf(entry)}</span>{" "}
          <span class="muted">{entry ? `from ${entry.source}` : "Not set"}</span>
        </p>
      ))}
    </section>
  );
}

function tallyOf(rows: ConfigRow[], isCompared: boolean): string {
  if (!isCompared) return counted(rows.length, "setting");
  const count = (kind: string) => rows.filter(({ comparison }) => comparison === kind).length;
  const [different, masked] = [count("different"), count("masked")];
  const tally = `${formatCount(different)} of ${formatCount(rows.length)} differ${different === 1 ? "s" : ""}`;
  return masked > 0 ? `${tally}, ${counted(masked, "secret")} not compared` : tally;
}

/** A training's settings, alone or beside another's. */
export function ConfigPane({ training }: { training: OpenTraining }) {
  const compared = comparedTraining.value;
  const shown = compared ? [training, compared] : [training];
  const configs = shown.map(configOfTraining);
  const rows = useMemo(
    () => configRows(configs.flatMap((config) => config?.settings ?? [])),
    [configs[0], configs[1]],
  );
  const search = configSearch.value;
  const found = useMemo(() => rows.filter((row) => matchesSearch(row, search)), [rows, search]);
  const [selectedKey, setSelectedKey] = useState<string | undefined>(undefined);
  const selected = found.findIndex(({ key }) => key === selectedKey);
  if (configs.includes(undefined)) return <Waiting>Reading the config</Waiting>;
  return (
    <>
      <div class="toolbar config-bar">
        <SearchBox label="Search the config" value={search} onChange={setter(configSearch)} />
        <CompareChoice training={training} />
        <span class="muted" role="status">
          {search ? `${formatCount(found.length)} found` : tallyOf(rows, compared !== undefined)}
        </span>
      </div>
      {configs
        .flatMap((config) => config?.problems ?? [])
        .map((problem, i) => (
          <ProblemNote key={i} problem={problem} />
        ))}
      <div class="list-head">
        <span class="config-key">Key</span>
        {shown.map(({ id, name }) => (
          <span key={id} class="config-value clipped at-start" title={name}>
            <bdi>{compared ? name : "Value"}</bdi>
          </span>
        ))}
        {!compared && <span class="config-source">Source</span>}
      </div>
      {found.length > 0 ? (
        <VirtualList
          label="Config"
          count={found.length}
          selected={selected < 0 ? null : selected}
          onSelect={(i) => setSelectedKey(found[i]?.key)}
          rowClass={(i) => (found[i]?.comparison === "different" ? "config-differs" : "")}
        >
          {(i) => found[i] && <RowCells row={found[i]} />}
        </VirtualList>
      ) : (
        <EmptyState>
          {rows.length > 0
            ? "No setting matches."
            : "No settings were read. They come from files such as hparams.yaml and args.yaml, and from summaries."}
        </EmptyState>
      )}
      {found[selected] && <RowDetail row={found[selected]} names={shown.map(({ name }) => name)} />}
    </>
  );
}
