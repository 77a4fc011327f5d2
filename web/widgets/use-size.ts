import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export type Size = { width: number; height: number };

/** The inner size of an element that stays mounted, without its scroll bars. */
export function useSize(element: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return undefined;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = target;
      setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(target);
    return () => observer.disconnect();
  }, [element]);
  return size;
}

/** Whether an element is on screen, or nearly. With `share`, whether that much of it is. */
export function useOnScreen(element: RefObject<HTMLElement | null>, share = 0): boolean {
  const [isOnScreen, setOnScreen] = useState(false);
  useLayoutEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        const last = entries.at(-1);
        setOnScreen(!!last?.isIntersecting && last.intersectionRatio >= share);
      },
      { rootMargin: share > 0 ? "0px" : "200px", threshold: share },
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return isOnScreen;
}
