// The settings of the matching rows, by the mean and standard error of their seeds.
import { counted, digitsApart, formatCount, formatNumber } from "../../engine/format.ts";
import { endsBadly, type RankedSetting, rankSettings } from "../../engine/joining/ranking.ts";
import { trialSettings } from "../../state/seeds.ts";
import { runs } from "../../state/units.ts";
import { Popover } from "../../widgets/popover.tsx";
import { toneOf } from "../../widgets/tone.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { type Column, goalOf } from "./columns.ts";
import { matchingRows } from "./ranking.ts";
import { type Row, showOnlyRows, statsOf } from "./rows.ts";

type Setting = RankedSetting<{ trial: Row; value: number }>;

function brokenCount({ seeds }: Setting, metric: string): number {
  return seeds.flatMap(({ trial }) => statsOf(trial, metric) ?? []).filter(endsBadly).length;
}

type TableProps = { settings: Setting[]; lead: Column; digits: number };

function SettingTable({ settings, lead, digits }: TableProps) {
  return (
    <table class="hp-settings">
      <caption class="muted">{lead.title}, over the seeds of each setting</caption>
      <thead>
        <tr>
          <th>Setting</th>
          <th>Mean</th>
          <th>Standard error</th>
          <th>Seeds</th>
        </tr>
      </thead>
      <tbody>
        {settings.map((setting) => {
          const { name, mean, error, seeds } = setting;
          const broken = brokenCount(setting, lead.name);
          return (
            <tr key={name}>
              <td>
                <button
                  type="button"
                  class="link"
                  title="Show only its seeds in all views"
                  onClick={() => showOnlyRows(seeds.map(({ trial }) => trial))}
                >
                  {name}
                </button>
                {broken > 0 && <span class="flag is-bad">{formatCount(broken)} broke down</span>}
              </td>
              <td class={toneOf(mean)}>{formatNumber(mean, digits)}</td>
              <td>{Number.isNaN(error) ? "–" : formatNumber(error, 2)}</td>
              <td>{formatCount(seeds.length)}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

/** Names the best setting, and opens the table of all. */
export function SeedSettings({ lead: wanted }: { lead: Column }) {
  const [rows, { names }, unit] = [matchingRows.value, trialSettings.value, runs.value[0]?.unit];
  const { value: answer } = useQuery(async () => {
    const seeds = rows.flatMap((trial) => {
      const value = wanted.cellOf(trial)?.number;
      return typeof value === "number" ? { trial, value } : [];
    });
    const settings = unit ? await rankSettings(seeds, names, goalOf(wanted.name), unit) : [];
    return { settings, lead: wanted };
  }, [wanted, rows, names]);
  const best = answer?.settings[0];
  if (!best || !answer.settings.some(({ seeds }) => seeds.length > 1)) return null;
  const { settings, lead } = answer;
  const digits = digitsApart(
    settings.map(({ mean }) => mean),
    5,
  );
  const broken = brokenCount(best, lead.name);
  const hasError = !Number.isNaN(best.error);
  return (
    <>
      {Number.isFinite(best.mean) && (
        <p class="clipped hp-setting" title={best.name}>
          <span class="muted">{settings.length > 1 ? "Best setting: " : "One setting: "}</span>
          {best.name} <b>{formatNumber(best.mean, digits)}</b>
          {hasError && ` ± ${formatNumber(best.error, 2)}`}{" "}
          <span class="muted">
            ({hasError && "mean ± standard error of "}
            {counted(best.seeds.length, "seed")}
            {broken > 0 && `; ${formatCount(broken)} broke down`})
          </span>
        </p>
      )}
      {settings.length > 1 && (
        <Popover
          label="Rank all settings"
          hasWords
          class="link"
          face={`All ${formatCount(settings.length)} settings`}
        >
          <div class="hp-options">
            <SettingTable settings={settings} lead={lead} digits={digits} />
          </div>
        </Popover>
      )}
    </>
  );
}
