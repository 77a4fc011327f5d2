import type { Signal } from "@preact/signals";
import type { Span } from "../../state/time-span.ts";

const LEAST_TICKS = 4;

/** The part of a recording that a timeline shows. Make one for each rendering. */
export class Zoom {
  readonly fromUs: number;
  readonly toUs: number;
  readonly durationUs: number;
  readonly #state: Signal<Span | null>;
  readonly #ticksPerUs: number;

  /** `state` is null for the whole. Its ends fall on ticks, which keeps an address short. */
  constructor(state: Signal<Span | null>, durationUs: number, ticksPerUs: number) {
    const span = state.value;
    this.durationUs = Math.max(durationUs, 1 / ticksPerUs);
    [this.fromUs, this.toUs] =
      span && span[0] < durationUs
        ? [span[0], Math.min(span[1], durationUs)]
        : [0, this.durationUs];
    this.#state = state;
    this.#ticksPerUs = ticksPerUs;
  }

  get widthUs(): number {
    return this.toUs - this.fromUs;
  }

  get middleUs(): number {
    return this.fromUs + this.widthUs / 2;
  }

  get tickUs(): number {
    return 1 / this.#ticksPerUs;
  }

  get isWhole(): boolean {
    return this.widthUs >= this.durationUs;
  }

  /** The tick in which a moment lies. */
  tickAt(timeUs: number): number {
    return Math.floor(timeUs * this.#ticksPerUs + 1e-3) / this.#ticksPerUs;
  }

  /** From 0 at the left edge to 1 at the right. */
  shareAt(timeUs: number): number {
    return (timeUs - this.fromUs) / this.widthUs;
  }

  /** Shows `widthUs`, with `timeUs` at `share` of the width as far as the ends allow. */
  to(widthUs: number, timeUs: number, share = 0.5): void {
    const perUs = this.#ticksPerUs;
    const [all, width] = [
      this.durationUs * perUs,
      Math.max(Math.round(widthUs * perUs), LEAST_TICKS),
    ];
    const from = Math.round(Math.min(Math.max(timeUs * perUs - share * width, 0), all - width));
    this.#state.value = width < all ? [from / perUs, (from + width) / perUs] : null;
  }

  /** Shows a stretch with a margin on either side. */
  around([fromUs, toUs]: Span): void {
    this.to((toUs - fromUs) * 1.2, (fromUs + toUs) / 2);
  }

  /** Moves only if the moment is out of sight. */
  reveal(timeUs: number): void {
    if (timeUs < this.fromUs || timeUs > this.toUs) this.to(this.widthUs, timeUs);
  }

  reset(): void {
    this.#state.value = null;
  }
}
