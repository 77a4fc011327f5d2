import { useRef, useState } from "preact/hooks";
import type { RunSeries } from "../../state/tag-groups.ts";
import { useOnScreen } from "../use-size.ts";
import { Pager } from "./pager.tsx";
import { usePoint } from "./use-point.ts";

type Kind = { query: "summary.images" | "summary.audio"; what: string; pageSize: number };

/** The files that a series holds at a step, a page at a time, with the props of their tile. */
export function useBatch(source: RunSeries, step: number | null, { query, what, pageSize }: Kind) {
  const tileRef = useRef<HTMLElement>(null);
  const [first, setFirst] = useState(0);
  const point = usePoint(
    source,
    step,
    useOnScreen(tileRef),
    (of) => source.run.unit.ask(query, { of, first, count: pageSize }),
    [first],
  );
  const batch = point.value;
  const header = batch && (
    <Pager
      what={what}
      first={batch.first}
      size={pageSize}
      total={batch.total}
      onChange={setFirst}
    />
  );
  return { batch, point, tile: { run: source.run, tileRef, point, header } };
}
