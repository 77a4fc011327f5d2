import { useState } from "preact/hooks";
import { formatCount } from "../../engine/format.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Cell, ROW_PX, VirtualList } from "../../widgets/virtual-list.tsx";
import { select } from "./settings.ts";
import type { Shown } from "./shown.ts";

/** The engine gives twice this many at a time. */
const PAGE = 100;
const MOST_ROWS = 9;

/** Selects one of the nodes that match, counting round and round. Gives its row. */
export async function selectMatch({ owner, of, scene }: Shown, text: string, row: number) {
  const ask = (skip: number) => owner.unit.ask("graph.search", { of, text, skip });
  const { listed, total } = await ask(row);
  const match = row < total ? listed[0] : (await ask(0)).listed[0];
  if (match) select(scene, match.name);
  return row < total ? row : 0;
}

type Props = { shown: Shown; text: string; row: number | null; onRow: (row: number) => void };

export function Matches({ shown, text, row, onRow }: Props) {
  const { owner, of } = shown;
  const [skip, setSkip] = useState(0);
  const { value: found, problem } = useQuery(
    async () => ({ skip, text, ...(await owner.unit.ask("graph.search", { of, text, skip })) }),
    [owner.revision, text, skip],
  );
  if (!found) return <ProblemNote problem={problem} />;
  const { total } = found;
  return (
    <section class="graph-matches stack" aria-label="Matches">
      <h3 aria-live="polite">
        {total === 0
          ? "No node's name or type has this text"
          : `${formatCount(total)} ${total === 1 ? "match" : "matches"}`}
      </h3>
      <div class="stack" style={{ height: `${Math.min(total, MOST_ROWS) * ROW_PX}px` }}>
        {total > 0 && (
          <VirtualList
            key={found.text}
            label="Matching nodes"
            count={total}
            selected={row}
            onSelect={onRow}
            onRange={(begin) => setSkip(begin - (begin % PAGE))}
          >
            {(at) => {
              const match = found.listed[at - found.skip];
              return (
                <>
                  <Cell class="mono clipped at-start" title={match?.name}>
                    <bdi>{match?.name}</bdi>
                  </Cell>
                  <Cell class="muted">{match?.type}</Cell>
                </>
              );
            }}
          </VirtualList>
        )}
      </div>
    </section>
  );
}
