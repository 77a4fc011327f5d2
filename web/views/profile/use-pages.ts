import { useState } from "preact/hooks";

const PAGE = 100;

/** Which rows of a long list to ask for, and the `onRange` of its `VirtualList`. */
export function usePages() {
  const [skip, setSkip] = useState(0);
  const onRange = (firstRow: number) =>
    setSkip(Math.max(Math.floor(firstRow / PAGE) - 1, 0) * PAGE);
  return { page: { skip, count: 3 * PAGE }, onRange };
}
