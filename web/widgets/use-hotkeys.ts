import { useEffect, useRef } from "preact/hooks";

/** Actions by `KeyboardEvent.key`. They stay quiet while the user types or holds a modifier. */
export function useHotkeys(actions: Record<string, () => void>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const isTyping =
        event.target instanceof Element &&
        event.target.matches("input:not([type=checkbox]), select");
      const action = latest.current[event.key];
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
