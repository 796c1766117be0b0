// Arrow and Vortex share one string view layout: a length, then the bytes inline or a buffer index and an offset.

export const VIEW_BYTES = 16;

/** The maximum length of a string that is stored inline. */
export const INLINE_BYTES = 12;
