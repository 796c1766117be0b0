/** A row group closes at this many rows, or after the row that takes its canonical size past `ROW_GROUP_BYTES`. */
export const ROW_GROUP_ROWS = 65_536;
export const ROW_GROUP_BYTES = 16 << 20;

/** The canonical size of one row. With a full row group before it, every offset still fits 31 bits. */
export const MAX_ROW_BYTES = 1 << 29;

/** The items that one row may have in the lists at one path of its type. */
export const MAX_ROW_ITEMS = 1 << 26;

/** The items under one list node of a row group. Each counts as at least a byte of canonical size. */
export const MAX_ITEMS = ROW_GROUP_BYTES + MAX_ROW_ITEMS;

/** V8 ends the process when an Array grows much longer. */
export const MAX_ARRAY_LENGTH = 100_000_000;

/** Arrays and objects inside one another. */
export const MAX_NESTING = 200;

/** Inference wraps each level of nesting in at most an optional, a nullable and a union. */
export const MAX_TYPE_DEPTH = 4 * (MAX_NESTING + 1);

export const MAX_FIELDS = 16_384;

/** A variant's tag is one byte. */
export const MAX_VARIANTS = 256;

export const MAX_DECIMAL_PRECISION = 76;

/** The rows of a sort without a limit, and the values of a quantile. */
export const MAX_SORTED_ROWS = 2 ** 28;

/** The distinct values of a key, and their combinations. */
export const MAX_GROUPS = 2 ** 27;
