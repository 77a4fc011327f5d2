// Ops and kernels by their time, and the calls of the chosen one by shape and by source.
// biome-ignore-all lint/a11y/noNoninteractiveTabindex: a pane that scrolls must take the keys.
import { useState } from "preact/hooks";
import type { CallGroup, OpOrder, TimedOp } from "#api";
import { counted, formatCount } from "../../engine/format.ts";
import { formatMicros } from "../../engine/memory.ts";
import { shortOp } from "../../engine/op-names.ts";
import { FRAME_LINES } from "../../engine/profile-wording.ts";
import type { Judged } from "../../state/profile-verdicts.ts";
import { profileRange } from "../../state/profiles.ts";
import { setter } from "../../state/setter.ts";
import { EmptyState, ProblemNote, SearchBox, Segments } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { opOrder, opPlace, opSearch, showSpan } from "./settings.ts";
import { Swatch } from "./split-bar.tsx";
import { usePages } from "./use-pages.ts";

const PLACES = [
  ["anywhere", "All"],
  ["host", "Host"],
  ["device", "Kernels"],
] as const;

type Column = { order: OpOrder; title: string; note: string; spell(op: TimedOp): string };

const COLUMNS: Column[] = [
  {
    order: "self",
    title: "Self",
    note: "Without the ops inside it",
    spell: (op) => formatMicros(op.self_us),
  },
  {
    order: "total",
    title: "Total",
    note: "With the ops inside it",
    spell: (op) => formatMicros(op.total_us),
  },
  {
    order: "launched",
    title: "Launched",
    note: "The kernels and copies that it and the ops inside it launched",
    spell: (op) => (op.launched_us > 0 ? formatMicros(op.launched_us) : ""),
  },
  {
    order: "count",
    title: "Calls",
    note: "How often it ran",
    spell: (op) => formatCount(op.count),
  },
];

function Groups({ title, groups }: { title: string; groups: CallGroup[] }) {
  if (groups.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <ul class="profile-groups" aria-label={title}>
        {groups.map(({ label, count, total_us }) => (
          <li key={label}>
            <span class="profile-time">{formatMicros(total_us)}</span>
            <span class="profile-count muted">{formatCount(count)}×</span>
            <code>{label}</code>
          </li>
        ))}
      </ul>
    </>
  );
}

function OpCalls({ profile, op }: { profile: Judged; op: TimedOp }) {
  const { unit, outline } = profile;
  const { value, problem } = useQuery(
    async () => ({
      id: op.id,
      calls: await unit.ask("profile.calls", { id: op.id }),
      longest: (await unit.ask("profile.span", { span: op.longest })).place,
    }),
    [outline, op.id, op.longest],
  );
  const { calls, longest } = value?.id === op.id ? value : {};
  const lacking = [
    calls?.shapes.length === 0 && "shapes",
    calls?.sources.length === 0 && "sources",
  ].filter(Boolean);
  const isPart = calls && calls.grouped < calls.count;
  return (
    <>
      <h3 class="mono">{shortOp(op.name)}</h3>
      <ProblemNote problem={problem} />
      {longest && (
        <button type="button" class="link" onClick={() => showSpan(profile, longest)}>
          Show its longest call, of {formatMicros(longest.duration_us)}
        </button>
      )}
      <Groups title="Total time by shapes" groups={calls?.shapes ?? []} />
      <Groups title="Total time by source" groups={calls?.sources ?? []} />
      {outline.has_frames && calls && calls.sources.length > 0 && (
        <p class="muted">{FRAME_LINES}</p>
      )}
      {calls && lacking.length < 2 && (isPart || profileRange.value) && (
        <p class="muted">
          Of {isPart ? `the first ${formatCount(calls.grouped)} of` : "all"} its{" "}
          {counted(calls.count, "call")} in the recording.
        </p>
      )}
      {lacking.length > 0 && (
        <p class="muted">
          No {lacking.join(" or ")} were recorded for it.
          {outline.framework === "pytorch" &&
            " An operator has them with record_shapes=True and with_stack=True."}
        </p>
      )}
    </>
  );
}

export function Ops({ profile }: { profile: Judged }) {
  const { unit, outline } = profile;
  const hasDevice = outline.verdict.devices.length > 0;
  const columns = COLUMNS.filter(({ order }) => hasDevice || order !== "launched");
  const range = profileRange.value;
  const order = columns.find((column) => column.order === opOrder.value)?.order ?? "self";
  const { page, onRange } = usePages();
  const request = { search: opSearch.value, place: hasDevice ? opPlace.value : "anywhere", order };
  const ask = (rows: typeof page) =>
    unit.ask("profile.ops", {
      ...request,
      ...rows,
      range_us: range && { from: range[0], to: range[1] },
    });
  const { value: list, problem } = useQuery(
    () => ask(page),
    [outline, range, page.skip, ...Object.values(request)],
  );
  const [chosen, choose] = useState<TimedOp>();
  const opAt = (row: number) => list?.ops[row - list.skipped];
  const position = list?.ops.findIndex(({ id }) => id === chosen?.id) ?? -1;
  const op = list?.ops[position] ?? (page.skip > 0 ? chosen : list?.ops[0]);
  async function select(row: number) {
    choose(opAt(row) ?? (await ask({ skip: row, count: 1 }).catch(() => null))?.ops[0]);
  }
  const selected =
    list && position >= 0 ? position + list.skipped : page.skip === 0 && op ? 0 : null;
  return (
    <div class="profile-pair profile-ops">
      <section class="stack" aria-label="Ops">
        <div class="toolbar">
          <h2>
            Ops{hasDevice && " and kernels"} in{" "}
            {range ? `the selected ${formatMicros(range[1] - range[0])}` : "the whole recording"}
          </h2>
          {range && (
            <button type="button" class="link" onClick={() => setter(profileRange)(null)}>
              Clear the selection
            </button>
          )}
          <span class="spacer" />
          <SearchBox
            label="Search ops"
            value={opSearch.value}
            onChange={setter(opSearch)}
            hasHotkey
          />
          {hasDevice && (
            <Segments
              label="Where"
              value={opPlace.value}
              options={PLACES}
              onChange={setter(opPlace)}
            />
          )}
        </div>
        <div class="list-head">
          {columns.map((column) => (
            <button
              type="button"
              key={column.order}
              class={`profile-time is-${column.order}`}
              title={column.note}
              aria-pressed={column.order === order}
              onClick={() => setter(opOrder)(column.order)}
            >
              {column.title}
            </button>
          ))}
          <span>{list && counted(list.listed, "name")}</span>
        </div>
        <ProblemNote problem={problem} />
        {list?.listed === 0 ? (
          <EmptyState>
            {request.search ? "No op has that in its name." : "No op ran here."}
          </EmptyState>
        ) : (
          <VirtualList
            label="Ops"
            count={list?.listed ?? 0}
            selected={selected}
            onSelect={select}
            onRange={onRange}
          >
            {(row) => {
              const listed = opAt(row);
              if (!listed) return <Cell />;
              return (
                <>
                  {columns.map((column) => (
                    <Cell key={column.order} class={`profile-time is-${column.order}`}>
                      {column.spell(listed)}
                    </Cell>
                  ))}
                  <Cell class="mono" title={listed.name.slice(0, 1000)}>
                    <Swatch part={listed.part} /> {shortOp(listed.name)}
                  </Cell>
                </>
              );
            }}
          </VirtualList>
        )}
      </section>
      <section class="profile-side profile-details" aria-label="Calls of the op" tabIndex={0}>
        {op && <OpCalls profile={profile} op={op} />}
      </section>
    </div>
  );
}
