// What the batch writer and the unpack shader share. A batch is a header, buffers, and a descriptor for each slice.

/** The maximum size of one transfer, in either direction. */
export const BATCH_BYTES = 4 << 20;

/** The u32 elements at the start of a batch. The shader sets `status` to the index of a buffer that it finds invalid. */
export const HeaderField = { descriptors: 0, status: 1 } as const;
export const HEADER_FIELD_COUNT = 2;

/**
 * The fields of the shader's `SliceDescriptor`. A buffer is given as its u32 index in the batch, or 0 if it is absent.
 * Each row is first unpacked to an integer, which is its value, its dictionary code or its ALP integer.
 */
export const SliceField = {
  start: 0,
  end: 1,
  /** The index in the bound values that row 0 of the row group would have. It may wrap around. */
  outputBase: 2,
  /** The size of the integers, and of their references and patches. */
  integerBits: 3,
  /** The packed blocks from the one that holds row `start`, or the raw integers from that row. */
  data: 4,
  /** Of every block, or `RAW_BIT_WIDTH`. It applies only without `blockOffsets`. */
  bitWidth: 5,
  /** The byte offset of each block in `data`, and of the end of the last, plus any constant. */
  blockOffsets: 6,
  references: 7,
  /** 0 if all blocks share one reference, and otherwise 1. */
  referenceStride: 8,
  /** The count, the rows, the row count of the row group, and the values. */
  patches: 9,
  /** A bit for each row from `start`. */
  validity: 10,
  entries: 11,
  entryCount: 12,
  /** The bits of ALP's 10^f and 10^-e, or 0 without ALP. */
  alpMultiplier: 13,
  alpInverse: 14,
  alpPatches: 15,
} as const;

export const SLICE_FIELD_COUNT = Object.keys(SliceField).length;
