// Browsers cap the size of an element, at about 1.4 million rows. Beyond a safe size, the scroll
// bar therefore stands for a share of the content instead of a number of pixels.
const LARGEST_ELEMENT_PX = 6_000_000;

export class ScrollAxis {
  /** The size to give the element that makes the scroll bar. */
  readonly spacerPx: number;
  readonly isScaled: boolean;
  readonly #viewportPx: number;
  readonly #lastOffset: number;
  readonly #lastScroll: number;

  constructor(contentPx: number, viewportPx: number) {
    this.spacerPx = Math.min(contentPx, LARGEST_ELEMENT_PX);
    this.isScaled = contentPx > LARGEST_ELEMENT_PX;
    this.#viewportPx = viewportPx;
    this.#lastOffset = Math.max(contentPx - viewportPx, 0);
    this.#lastScroll = Math.max(this.spacerPx - viewportPx, 1);
  }

  clamp(offset: number): number {
    return Math.min(Math.max(offset, 0), this.#lastOffset);
  }

  offsetOf(scroll: number): number {
    if (!this.isScaled) return this.clamp(scroll);
    // A browser may stop a fraction of a pixel short of the end.
    return scroll >= this.#lastScroll - 1
      ? this.#lastOffset
      : this.clamp((scroll / this.#lastScroll) * this.#lastOffset);
  }

  scrollOf(offset: number): number {
    return this.isScaled ? (offset / this.#lastOffset) * this.#lastScroll : offset;
  }

  /** The offset that shows an item: by the least move if it is near, else in the middle. */
  reveal(offset: number, startPx: number, sizePx: number): number {
    const nearest = Math.min(Math.max(offset, startPx + sizePx - this.#viewportPx), startPx);
    const isNear = Math.abs(nearest - offset) <= 2 * sizePx;
    return this.clamp(isNear ? nearest : startPx - (this.#viewportPx - sizePx) / 2);
  }
}

/** The items of a size that show from an offset on. */
export function visibleItems(offset: number, viewportPx: number, itemPx: number, count: number) {
  const begin = Math.min(Math.floor(offset / itemPx), count);
  return { begin, end: Math.min(Math.ceil((offset + viewportPx) / itemPx), count) };
}
