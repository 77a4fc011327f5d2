import { useState } from "preact/hooks";
import { formatCount } from "../../engine/format.ts";
import { shortFunctionName } from "../../state/graph-link.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Cell, ROW_PX, VirtualList } from "../../widgets/virtual-list.tsx";
import type { Shown } from "./shown.ts";

/** The engine gives twice this many at a time. */
const PAGE = 100;
const MOST_ROWS = 9;

/** `from` is the trail to the function in which it begins. */
type Search = { from: string[]; text: string };

const ask = ({ owner, of }: Shown, { from, text }: Search, skip: number) =>
  owner.unit.ask("graph.search", { of: { ...of, function: from.at(-1) ?? "" }, text, skip });

/** One of the nodes that match, counting round and round. */
export async function matchAt(shown: Shown, search: Search, row: number) {
  const { listed, total } = await ask(shown, search, row);
  const match = row < total ? listed[0] : (await ask(shown, search, 0)).listed[0];
  return match && { match, row: row < total ? row : 0 };
}

type Props = { shown: Shown; search: Search; row: number | null; onRow: (row: number) => void };

export function Matches({ shown, search, row, onRow }: Props) {
  const [skip, setSkip] = useState(0);
  const key = JSON.stringify(search);
  const { value: found, problem } = useQuery(
    async () => ({ skip, key, ...(await ask(shown, search, skip)) }),
    [shown.owner.revision, key, skip],
  );
  if (!found) return <ProblemNote problem={problem} />;
  const { total } = found;
  return (
    <section class="graph-matches stack" aria-label="Matches">
      <h3 aria-live="polite">
        {total === 0
          ? "No node here, or in a function below, has this in its name or type"
          : `${formatCount(total)} ${total === 1 ? "match" : "matches"}`}
      </h3>
      <div class="stack" style={{ height: `${Math.min(total, MOST_ROWS) * ROW_PX}px` }}>
        {total > 0 && (
          <VirtualList
            key={found.key}
            label="Matching nodes"
            count={total}
            selected={row}
            onSelect={onRow}
            onRange={(begin) => setSkip(begin - (begin % PAGE))}
          >
            {(at) => {
              const match = found.listed[at - found.skip];
              const within = match?.within ? `${shortFunctionName(match.within)} › ` : "";
              return (
                <>
                  <Cell class="mono clipped at-start" title={match && within + match.name}>
                    <bdi>
                      <span class="muted">{within}</span>
                      {match?.name}
                    </bdi>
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
