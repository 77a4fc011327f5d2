import type { Signal } from "@preact/signals";

/** The `onChange` of a control that edits a signal. */
export function setter<T>(target: Signal<T>): (value: T) => void {
  return (value) => {
    target.value = value;
  };
}
