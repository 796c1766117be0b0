import { clamp } from './numbers.ts';

/** Browsers limit the height of an element: Firefox to about 17 million pixels, and Chromium to 33 million. */
const MAX_SCROLL_RANGE = 8_000_000;
/** Within this distance of either end, a pixel of the scroll position is always a pixel of content. */
const EDGE_PIXELS = 100_000;
/** A wheel or a touch moves less than this between two events, and the thumb of the scrollbar moves more. */
const MAX_RELATIVE_STEP = 2000;

/** Maps `[0, fromRange]` to `[0, toRange]`, with a slope of 1 near the ends so that they are reached exactly. */
function mapPosition(position: number, fromRange: number, toRange: number): number {
  if (fromRange === toRange || position <= EDGE_PIXELS) return position;
  if (position >= fromRange - EDGE_PIXELS) return toRange - (fromRange - position);
  return EDGE_PIXELS + ((position - EDGE_PIXELS) * (toRange - 2 * EDGE_PIXELS)) / (fromRange - 2 * EDGE_PIXELS);
}

/** The vertical offset into content that may be taller than any element. All values are in pixels. */
export class ScrollAxis {
  #offset = 0;
  #maxOffset = 0;
  #scrollTop = 0;

  get offset(): number {
    return this.#offset;
  }

  /** The largest `scrollTop` that the element must have. */
  get scrollRange(): number {
    return Math.min(this.#maxOffset, MAX_SCROLL_RANGE);
  }

  setMaxOffset(maxOffset: number): void {
    this.#maxOffset = Math.max(0, maxOffset);
  }

  /** Small steps move the content by the same distance, so that no row is skipped. Larger ones are proportional. */
  handleScroll(scrollTop: number): void {
    const step = scrollTop - this.#scrollTop;
    const isRelative = this.#maxOffset > MAX_SCROLL_RANGE && Math.abs(step) <= MAX_RELATIVE_STEP;
    const offset = isRelative ? this.#offset + step : mapPosition(scrollTop, this.scrollRange, this.#maxOffset);
    this.#offset = clamp(offset, 0, this.#maxOffset);
    this.#scrollTop = scrollTop;
  }

  /** Sets the offset, and the position of `element` that is proportional to it. */
  scrollTo(offset: number, element: { scrollTop: number }): void {
    this.#offset = clamp(offset, 0, this.#maxOffset);
    element.scrollTop = mapPosition(this.#offset, this.#maxOffset, this.scrollRange);
    this.#scrollTop = element.scrollTop;
  }
}
