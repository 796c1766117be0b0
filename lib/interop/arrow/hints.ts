// Properties of a lanepack type that Arrow's types cannot express are stored as metadata, which other readers ignore.
import type { ArrowField } from './schema.ts';

/** Starts every key that lanepack defines, in Arrow's metadata and in a column's. */
export const RESERVED_PREFIX = 'lanepack:';

/** On a field: the kinds of the type from the outside in, down to that of its values, such as `optional date`. */
export const KINDS_KEY = 'lanepack:kinds';

/** On a field: the class of its JS values, such as `Set` or `Array`, unless that is the default for its Arrow type. */
export const CLASS_KEY = 'lanepack:class';

/** On the schema of a column that is not a struct, and so is stored as a table with one field: its Container. */
export const CONTAINER_KEY = 'lanepack:container';

/**
 * On a field that may be both null and absent, which Arrow does not distinguish: the key of the record batch's metadata that
 * holds a bitmap, in base64, with a clear bit for each absent row.
 */
export const PRESENT_KEY = 'lanepack:present';

/** The kind of a union's extra child, which represents the nulls that an Arrow union cannot have. */
export const NULL_VARIANT = 'none';

/** Represents an invalid Date. It is the value of NumPy's NaT. */
export const NOT_A_TIME = -(2 ** 63);

export const getKinds = ({ metadata }: ArrowField): string[] => metadata?.get(KINDS_KEY)?.split(' ') ?? [];
