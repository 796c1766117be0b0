// What the reader and the writer agree on.

/** Starts and ends a file. */
export const MAGIC = 'PAR1';

/** The types of Thrift's compact protocol that Parquet uses. */
// biome-ignore format: one list
export const ThriftType = { true: 1, false: 2, byte: 3, i16: 4, i32: 5, i64: 6, double: 7, binary: 8, list: 9, struct: 12 };

/** In the file's metadata: an Arrow IPC schema message, in base64. */
export const ARROW_SCHEMA_KEY = 'ARROW:schema';

/** The `created_by` of the files that lanepack writes. It has no version, so that equal columns give equal bytes. */
export const CREATOR = 'lanepack';

/** On an Arrow field, as in pyarrow: the `field_id` of its schema element. */
export const FIELD_ID_KEY = 'PARQUET:field_id';

/** On an Arrow field: an annotation that no Arrow type or extension expresses, or not exactly: `ENUM`, `BSON` or `INTERVAL`. */
export const ANNOTATION_KEY = 'PARQUET:annotation';
