// One legend serves all charts. It gives the figures of the one that was last pointed at.
import { computed, type Signal, signal } from "@preact/signals";
import { expanded } from "../../state/scalars-link.ts";
import type { Drawn } from "./scene.ts";

export type ChartInView = {
  key: string;
  title: string;
  /** Its place among the charts. */
  position: number;
  drawn: Drawn;
  cursor: Signal<number | null>;
};

const inView = signal<readonly ChartInView[]>([]);

export const pointedKey = signal("");

/** Returns what takes it out of view again. */
export function bringIntoView(chart: ChartInView): () => void {
  inView.value = [...inView.peek().filter(({ key }) => key !== chart.key), chart];
  return () => {
    inView.value = inView.peek().filter((other) => other !== chart);
  };
}

export const currentChart = computed((): ChartInView | undefined => {
  const withKey = (wanted: string) => inView.value.find(({ key }) => key === wanted);
  const [first] = inView.value.toSorted((a, b) => a.position - b.position);
  return withKey(expanded.value.replace(/^pin:/, "tag:")) ?? withKey(pointedKey.value) ?? first;
});

export const currentKey = computed(() => currentChart.value?.key);

export const mostLinesInView = computed(() =>
  inView.value.reduce((most, { drawn }) => Math.max(most, drawn.entries.length), 0),
);

export const hasRemarksInView = computed(() =>
  inView.value.some(({ drawn }) => drawn.entries.some(({ line }) => line.remark)),
);
